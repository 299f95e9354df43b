#include <algorithm>

#include "tabserve/csv/reader.h"
#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/train/files/model_input.h"
#include "tabserve/v1/artifact.pb.h"
#include "tests/battery/subject.h"
#include "tests/support/status_matchers.h"
#include "tests/support/vector_targets.h"

namespace tabserve::testing {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

Table ReadFor(const Predictor& predictor, const std::string& path) {
  csv::TypeHints hints;
  for (const auto& column : predictor.contract().columns()) hints.types[column.name] = column.type;
  return ValueOrThrow(csv::ReadTable(path, {}, hints)).table;
}

// Empty if the rows are refused.
std::vector<double> OutputsOf(const Predictor& predictor, const Table& table) {
  Batch batch;
  Workspace workspace;
  Predictions predictions;
  batch.Fill(predictor.contract(), table);
  predictor.Predict(batch, workspace, predictions);
  if (batch.findings().refused()) return {};
  return {predictions.outputs.begin(), predictions.outputs.end()};
}

TEST_P(Every, AnswersARowAloneAsInABatchAndOnEveryCpu) {
  const std::string version = subject_.Train(subject_.TrainingRows());
  const Predictor predictor = ValueOrThrow(LoadArtifact(version + "/model.tabserve")).predictor;
  const Table table = ReadFor(predictor, subject_.Save(subject_.LaterRows()));
  const std::vector<double> together = OutputsOf(predictor, table);
  ASSERT_EQ(together.size(), table.rows * predictor.answer_width());
  for (const size_t size : {0, 1, 5}) {
    std::vector<double> apart = OutputsOf(predictor, SliceTable(table, 0, size));
    const size_t stride = size == 0 ? table.rows : size;
    for (size_t row = size; row < table.rows; row += stride) {
      const Table part = SliceTable(table, row, std::min(row + stride, table.rows));
      std::ranges::copy(OutputsOf(predictor, part), std::back_inserter(apart));
    }
    EXPECT_EQ(apart, together) << "starting with " << size << " rows";
  }
  ForEachVectorTarget([&] { EXPECT_EQ(OutputsOf(predictor, table), together); });
}

TEST_P(Every, AnswersTheSameOnceSavedAndLoaded) {
  const Sheet later = subject_.LaterRows();
  const std::string version = subject_.Train(
      subject_.TrainingRows(), {"--set", "holdout={path: '" + subject_.Save(later) + "'}"});
  const Sheet before = FromCsv(Contents(version + "/holdout.csv"));
  const Sheet after = FromCsv(subject_.Predict(version, later).out);
  ASSERT_EQ(after.at("prediction").size(), later.at("y").size());
  for (const auto& [name, cells] : after) EXPECT_EQ(cells, before.at(name)) << name;
}

// Changes `message` in each of many small ways in turn, and calls `use` while it is changed.
void ForEachDamage(Message& message, absl::FunctionRef<void()> use) {
  const auto& reflection = *message.GetReflection();
  const std::unique_ptr<Message> intact(message.New());
  intact->CopyFrom(message);
  const auto use_and_repair = [&] {
    use();
    message.CopyFrom(*intact);
  };
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    field->is_repeated() ? reflection.RemoveLast(&message, field)
                         : reflection.ClearField(&message, field);
    use_and_repair();
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
      const int count =
          field->is_repeated() ? std::min(reflection.FieldSize(message, field), 2) : 1;
      for (int i = 0; i < count; ++i) {
        ForEachDamage(field->is_repeated() ? *reflection.MutableRepeatedMessage(&message, field, i)
                                           : *reflection.MutableMessage(&message, field),
                      use);
      }
    } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
      for (const int32_t wild : {-2'000'000'000, 2'000'000'000}) {
        field->is_repeated() ? reflection.SetRepeatedInt32(&message, field, 0, wild)
                             : reflection.SetInt32(&message, field, wild);
        use_and_repair();
      }
    }
  }
}

TEST_P(Every, RefusesOrSurvivesDamageToWhatItLearned) {
  const LoadedArtifact artifact =
      ValueOrThrow(LoadArtifact(subject_.Train(subject_.TrainingRows()) + "/model.tabserve"));
  const Table table = ReadFor(artifact.predictor, subject_.Save(subject_.LaterRows()));
  fitted::Pipeline pipeline = artifact.contents->pipeline();
  int refusals = 0;
  const auto load_and_run = [&] {
    const absl::StatusOr<Predictor> predictor = Predictor::Create(pipeline);
    if (predictor.ok()) OutputsOf(*predictor, table);
    refusals += !predictor.ok();
  };
  for (fitted::Step& step : *pipeline.mutable_steps()) {
    if (step.name() == "subject") ForEachDamage(step, load_and_run);
  }
  ForEachDamage(*pipeline.mutable_model(), load_and_run);
  EXPECT_GT(refusals, 0);
}

}  // namespace
}  // namespace tabserve::testing
