// Artifacts with a right checksum and wrong content. Each is made from a trained one by changing
// one field. The self-test is made afresh, so only the structural checks stand in the way.
#include <functional>
#include <limits>

#include "tabserve/repository/layout.h"
#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/runtime/artifact/envelope.h"
#include "tabserve/v1/artifact.pb.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// `steps` follow imputers for the numbers and the categories of the penguins table.
fitted::Artifact Trained(const std::string& steps) {
  const TempFolder folder;
  const std::string spec = folder.Write("m.yaml", absl::StrCat(R"(
name: m
target: species
cv: {kind: none}
holdout: {fraction: 0}
pipeline:
  - column_transformer:
      - {name: num, select: number, steps: [simple_imputer, standard_scaler]}
      - {name: cat, select: category, steps: [{simple_imputer: {strategy: most_frequent}}]}
  - )",
                                                               steps));
  const Outcome outcome = RunTabserve(
      {"train", spec, "--data", SourcePath("examples/penguins.csv"), "--models", folder.path()});
  EXPECT_EQ(outcome.exit_status, 0) << outcome.err;
  return *ValueOrThrow(LoadArtifact(ArtifactPath(folder / "m", 1))).contents;
}

// Told what was changed, and whether it is now an index that nothing could have.
using Visit = std::function<void(const FieldDescriptor&, bool is_absurd)>;

void ForgeIntegers(Message& message, const FieldDescriptor* field, const Visit& visit) {
  const auto& reflection = *message.GetReflection();
  const int last = field->is_repeated() ? reflection.FieldSize(message, field) - 1 : 0;
  constexpr int32_t kHuge = std::numeric_limits<int32_t>::max();
  for (const int32_t value : {0, 1, -1, -3, 1000, kHuge, -kHuge - 1}) {
    if (field->is_repeated()) {
      reflection.SetRepeatedInt32(&message, field, last, value);
    } else {
      reflection.SetInt32(&message, field, value);
    }
    visit(*field, value == -kHuge - 1);
  }
}

// Makes each change in turn, calls `visit`, and undoes it.
void Forge(Message& message, const Visit& visit) {
  const auto& reflection = *message.GetReflection();
  const std::string original = message.SerializeAsString();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() != nullptr && !field->is_repeated()) {
      Forge(*reflection.MutableMessage(&message, field), visit);
    } else if (field->message_type() != nullptr) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
        Forge(*reflection.MutableRepeatedMessage(&message, field, i), visit);
      }
    } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
      ForgeIntegers(message, field, visit);
      message.ParseFromString(original);
    }
    if (field->is_repeated()) {
      // Parsing a message twice doubles its lists.
      const std::unique_ptr<Message> doubled(message.New());
      doubled->ParseFromString(original + original);
      reflection.SwapFields(&message, doubled.get(), {field});
      visit(*field, false);
      message.ParseFromString(original);
      reflection.RemoveLast(&message, field);
      visit(*field, false);
    }
    reflection.ClearField(&message, field);
    visit(*field, false);
    message.ParseFromString(original);
  }
}

class Forgery : public ::testing::TestWithParam<const char*> {};

TEST_P(Forgery, IsRefusedOrRunsSafely) {
  fitted::Artifact artifact = Trained(GetParam());
  int refused = 0;
  Forge(*artifact.mutable_pipeline(), [&](const FieldDescriptor& field, bool is_absurd) {
    const absl::StatusOr<std::string> bytes = EncodeArtifact(artifact);
    refused += !bytes.ok();
    if (bytes.ok()) {
      EXPECT_OK(DecodeArtifact(*bytes)) << field.full_name();
      EXPECT_FALSE(is_absurd) << field.full_name();
    } else {
      EXPECT_FALSE(DecodeArtifact(WrapInEnvelope(artifact.SerializeAsString())).ok());
    }
  });
  EXPECT_GT(refused, 50);
}

INSTANTIATE_TEST_SUITE_P(
    , Forgery,
    ::testing::Values(
        "one_hot_encoder\n  - logistic_regression",
        "one_hot_encoder\n  - select_k_best: {k: 3}\n  - polynomial_features\n  - ridge",
        "random_forest: {n_estimators: 2}",
        "one_hot_encoder\n  - gradient_boosting: {n_estimators: 1}"));

TEST(ForgedTree, WithACycleIsRefused) {
  const fitted::Artifact trained = Trained("decision_tree");
  const int splits = trained.pipeline().model().tree_ensemble().trees(0).features_size();
  ASSERT_GT(splits, 3);
  for (int split = 0; split < splits; ++split) {
    for (const int ancestor : {0, split}) {
      fitted::Artifact artifact = trained;
      fitted::Step& model = *artifact.mutable_pipeline()->mutable_model();
      model.mutable_tree_ensemble()->mutable_trees(0)->set_left_children(split, ancestor);
      EXPECT_TRUE(
          FailsWith(DecodeArtifact(WrapInEnvelope(artifact.SerializeAsString())), "not valid"));
    }
  }
}

}  // namespace
}  // namespace tabserve::testing
