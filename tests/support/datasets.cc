#include "tests/support/datasets.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "google/protobuf/text_format.h"

#include "tabserve/runtime/steps/fields.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/learners.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

template <typename T>
TestColumn ColumnOf(Field field, const std::vector<T>& cells) {
  return {std::move(field), MakeCells(Buffer<T>(cells.begin(), cells.end())), cells.size()};
}

std::vector<std::string> Numbered(const std::string& stem, int count) {
  std::vector<std::string> names;
  for (int i = 0; i < count; ++i) names.push_back(absl::StrCat(stem, i));
  return names;
}

// Draws columns, and adds each one's effect to a score for each class.
class ProblemMaker {
 public:
  explicit ProblemMaker(const ProblemShape& shape)
      : shape_(shape),
        random_(shape.seed),
        scores_(shape.rows, std::vector<double>(std::max(shape.classes, 1))) {}

  std::vector<double> Numbers(int index) {
    const std::vector<double> effect = Effect(index);
    std::vector<double> cells;
    for (std::vector<double>& scores : scores_) {
      const double x = random_.Normal();
      for (size_t k = 0; k < scores.size(); ++k) scores[k] += effect[k] * x;
      cells.push_back(random_.Uniform() < shape_.gaps ? kGap : x * (1 + index % 3) + index % 5);
    }
    return cells;
  }

  std::vector<Code> Codes(int index, double gaps) {
    std::vector<std::vector<double>> effects;
    for (int value = 0; value < shape_.values; ++value) effects.push_back(Effect(index + 1));
    std::vector<Code> cells;
    for (std::vector<double>& scores : scores_) {
      const Code code = random_.Below(shape_.values);
      for (size_t k = 0; k < scores.size(); ++k) scores[k] += effects[code][k];
      cells.push_back(random_.Uniform() < gaps ? kMissingCode : code);
    }
    return cells;
  }

  std::vector<double> Target() {
    std::vector<double> target;
    for (std::vector<double>& scores : scores_) {
      for (double& score : scores) score += 0.5 * random_.Normal();
      const double best = std::ranges::max_element(scores) - scores.begin();
      target.push_back(shape_.classes == 0 ? scores[0] : best);
    }
    return target;
  }

 private:
  // Neighbouring classes are pulled in opposite directions.
  std::vector<double> Effect(int index) {
    std::vector<double> effect(std::max(shape_.classes, 1));
    double sign = random_.Below(2) == 0 ? 1 : -1;
    for (double& weight : effect) {
      weight = sign * (1 + random_.Uniform()) / (1 + index);
      sign = -sign;
    }
    return effect;
  }

  ProblemShape shape_;
  Random random_;
  std::vector<std::vector<double>> scores_;
};

const Learner& LearnerOf(const google::protobuf::Message& settings) {
  const Learner* learner = FindLearner(settings.GetDescriptor());
  if (learner == nullptr) {
    throw std::runtime_error(absl::StrCat("no learner takes ", settings.GetTypeName()));
  }
  return *learner;
}

}  // namespace

TestColumn NumberColumn(const std::string& name, const std::vector<double>& cells) {
  return ColumnOf({.name = name}, cells);
}

TestColumn CategoryColumn(const std::string& name, const std::vector<std::string>& cells,
                          std::vector<std::string> values) {
  if (values.empty()) {
    std::set<std::string> distinct(cells.begin(), cells.end());
    distinct.erase("");
    values.assign(distinct.begin(), distinct.end());
  }
  std::vector<Code> codes;
  for (const std::string& cell : cells) {
    const Code code = std::ranges::find(values, cell) - values.begin();
    codes.push_back(cell.empty() ? kMissingCode : code < values.size() ? code : kUnknownCode);
  }
  return ColumnOf({.name = name, .kind = FieldKind::kCategory, .values = ShareValues(values)},
                  codes);
}

TestColumn TextColumn(const std::string& name, const std::vector<absl::string_view>& cells) {
  return ColumnOf({.name = name, .kind = FieldKind::kText}, cells);
}

TestColumn IndicatorColumn(const std::string& name, int width, const std::vector<Code>& cells) {
  return ColumnOf(AsIndicators({.name = name}, Numbered("", width)), cells);
}

Dataset MakeDataset(const std::vector<TestColumn>& columns, RowFacts facts) {
  const size_t rows = columns.at(0).rows;
  facts.target.resize(rows);
  if (facts.origin.empty()) {
    facts.origin.resize(rows);
    std::iota(facts.origin.begin(), facts.origin.end(), 0);
  }
  Dataset data{.facts = std::make_shared<const RowFacts>(std::move(facts))};
  for (const TestColumn& column : columns) {
    if (column.rows != rows) throw std::runtime_error("the columns differ in length");
    Field field = column.field;
    field.column = field.name;
    field.inputs = {static_cast<int>(data.schema.size())};
    if (field.kind != FieldKind::kIndicators) field.nulls_from = field.inputs;
    data.Append(std::move(field), column.cells);
  }
  return data;
}

Task MakeTask(int classes) {
  return {.classes = Numbered("", classes), .selecting_score = classes == 0 ? "r2" : "accuracy"};
}

Problem RandomProblem(const ProblemShape& shape) {
  ProblemMaker maker(shape);
  std::vector<TestColumn> columns;
  for (int i = 0; i < shape.numbers; ++i) {
    columns.push_back(NumberColumn(absl::StrCat("x", i), maker.Numbers(i)));
  }
  for (int i = 0; i < shape.categories; ++i) {
    const Field field = {.name = absl::StrCat("c", i),
                         .kind = FieldKind::kCategory,
                         .values = ShareValues(Numbered("v", shape.values))};
    columns.push_back(ColumnOf(field, maker.Codes(i, shape.gaps)));
  }
  for (int i = 0; i < shape.indicator_groups; ++i) {
    columns.push_back(IndicatorColumn(absl::StrCat("g", i), shape.values, maker.Codes(i, 0)));
  }
  return {MakeDataset(columns, {.target = maker.Target()}), MakeTask(shape.classes)};
}

void ParseTextProto(const std::string& text, google::protobuf::Message& message) {
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
    throw std::runtime_error(absl::StrCat("not a ", message.GetTypeName(), ": ", text));
  }
}

absl::StatusOr<StepFit> FitStepOn(const google::protobuf::Message& settings, const Problem& problem,
                                  Remarks* remarks) {
  return LearnerOf(settings).fit_step(settings, problem.data, problem.context(remarks));
}

absl::StatusOr<ModelFit> FitModelOn(const google::protobuf::Message& settings,
                                    const Problem& problem, Remarks* remarks) {
  absl::StatusOr<ModelFit> result;
  const google::protobuf::Message* family[] = {&settings};
  LearnerOf(settings).fit_models(
      family, problem.data, problem.context(remarks),
      [&](size_t, absl::StatusOr<ModelFit> fit) { result = std::move(fit); });
  return result;
}

Dataset Applied(const StepFit& fit, Dataset data) {
  for (const FittedMessage& step : fit.steps) data = ValueOrThrow(ApplyStep(*step, data));
  return data;
}

Rows RowsOf(const Dataset& data) {
  const Dataset numbers = ValueOrThrow(ExpandIndicators(data));
  Rows rows(data.rows());
  for (size_t field = 0; field < numbers.schema.size(); ++field) {
    for (size_t row = 0; row < rows.size(); ++row) {
      rows[row].push_back(numbers.cells<double>(field)[row]);
    }
  }
  return rows;
}

}  // namespace tabserve::testing
