#include <algorithm>
#include <cmath>

#include "absl/strings/escaping.h"
#include "google/protobuf/unknown_field_set.h"

#include "tabserve/runtime/artifact/envelope.h"
#include "tests/repository/toy.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

fitted::Artifact SealedToy() {
  return *ValueOrThrow(DecodeArtifact(FileBytes(ToyArtifact()))).contents;
}

// With a right checksum, and the self-test as it stands.
absl::StatusOr<LoadedArtifact> DecodeForged(const fitted::Artifact& artifact) {
  return DecodeArtifact(WrapInEnvelope(artifact.SerializeAsString()));
}

void AddUnknownField(google::protobuf::Message* message) {
  message->GetReflection()->MutableUnknownFields(message)->AddVarint(900, 1);
}

TEST(Artifact, HasTheDocumentedBytes) {
  const std::string bytes = FileBytes(ToyArtifact());
  EXPECT_EQ(bytes.substr(0, 12), std::string("TABSERVE\1\0\0\0", 12));
  const auto sha256sum = [](const std::string& input) {
    return Process({"sha256sum"}, input).Wait().out.substr(0, 64);
  };
  EXPECT_EQ(absl::BytesToHexString(bytes.substr(12, 32)),
            sha256sum(bytes.substr(0, 12) + bytes.substr(44)));
  EXPECT_EQ(ValueOrThrow(DecodeArtifact(bytes)).sha256, sha256sum(bytes));
  EXPECT_EQ(FileBytes(SealedToy()), bytes);
}

TEST(Artifact, IsRefusedWhenCutAtAnyLengthOrMadeLonger) {
  const std::string bytes = FileBytes(ToyArtifact());
  for (size_t length = 0; length < bytes.size(); ++length) {
    ASSERT_TRUE(FailsWith(DecodeArtifact(bytes.substr(0, length)), "incomplete")) << length;
  }
  EXPECT_TRUE(FailsWith(DecodeArtifact(bytes + '\0'), "checksum"));
}

TEST(Artifact, IsRefusedWithAnyBitFlipped) {
  std::string bytes = FileBytes(ToyArtifact());
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    bytes[bit / 8] ^= 1 << bit % 8;
    ASSERT_FALSE(DecodeArtifact(bytes).ok()) << bit;
    bytes[bit / 8] ^= 1 << bit % 8;
  }
  EXPECT_OK(DecodeArtifact(bytes));
}

TEST(Artifact, ErrorsNameTheFile) {
  const TempFolder folder;
  EXPECT_TRUE(FailsWith(LoadArtifact(folder.Write("a.csv", "x,y\n1,2\n")), "a.csv",
                        "not a tabserve artifact"));
  EXPECT_TRUE(FailsWith(LoadArtifact(folder / "absent"), "absent", "No such file"));
}

TEST(Artifact, OfANewerFormatIsRefusedNamingBothVersions) {
  EXPECT_TRUE(FailsWith(DecodeArtifact(WrapInEnvelope(SealedToy().SerializeAsString(), 7)),
                        "format version 7", "format version 1", "newer tabserve"));
}

TEST(Artifact, AsksForANewerReleaseOnAnythingUnknownInThePipeline) {
  fitted::Artifact artifact = SealedToy();
  AddUnknownField(artifact.mutable_pipeline()
                      ->mutable_steps(0)
                      ->mutable_column_transformer()
                      ->mutable_branches(1)
                      ->mutable_steps(0));
  EXPECT_TRUE(FailsWith(DecodeForged(artifact), "field 900", "Step", "newer tabserve"));

  artifact = SealedToy();
  artifact.mutable_pipeline()->mutable_contract()->mutable_columns(0)->set_type(
      static_cast<fitted::Column::Type>(9));
  EXPECT_TRUE(FailsWith(DecodeForged(artifact), "value 9", "Column.type", "newer tabserve"));
}

TEST(Artifact, IgnoresUnknownFieldsThatChangeNoAnswer) {
  fitted::Artifact artifact = SealedToy();
  AddUnknownField(&artifact);
  AddUnknownField(artifact.mutable_profile());
  EXPECT_OK(DecodeForged(artifact));
}

TEST(SelfTest, RecordsTheModelsAnswersToMadeUpRows) {
  const fitted::SelfTest test = SealedToy().self_test();
  ASSERT_EQ(test.rows(), 16);
  for (int row = 0; row < test.rows(); ++row) {
    const double size = std::isnan(test.columns(0).numbers(row)) ? 4 : test.columns(0).numbers(row);
    const std::string& colour = test.columns(1).texts(row);
    const double score = -1 + 0.25 * size + 0.5 * (colour == "blue") - 0.75 * (colour == "red");
    EXPECT_TRUE(size > 1 && size < 9);
    EXPECT_NEAR(test.outputs(2 * row + 1), 1 / (1 + std::exp(-score)), 1e-15);
    EXPECT_EQ(test.labels(row), score > 0);
  }
}

TEST(SelfTest, CatchesAnAnswerThatIsOffByOneBit) {
  fitted::Artifact artifact = SealedToy();
  fitted::SelfTest& test = *artifact.mutable_self_test();
  test.set_outputs(5, std::nextafter(test.outputs(5), 1));
  EXPECT_TRUE(FailsWith(DecodeForged(artifact), "self-test"));
}

TEST(SelfTest, CatchesAChangedWeightUnderARightChecksum) {
  for (int weight = 0; weight < 3; ++weight) {
    fitted::Artifact artifact = SealedToy();
    artifact.mutable_pipeline()->mutable_model()->mutable_linear_model()->set_coefficients(weight,
                                                                                           2);
    EXPECT_TRUE(FailsWith(DecodeForged(artifact), "self-test")) << weight;
  }
}

TEST(SelfTest, LeavesOutRowsThatThePipelineRefuses) {
  fitted::Artifact artifact = ToyArtifact();
  // The answer overflows for sizes from about 5 up.
  artifact.mutable_pipeline()->mutable_model()->mutable_linear_model()->set_coefficients(0, 142);
  artifact.mutable_pipeline()->mutable_output()->Clear();
  artifact.mutable_pipeline()->mutable_output()->set_link(fitted::Output::EXP);
  const fitted::SelfTest test =
      ValueOrThrow(DecodeArtifact(FileBytes(artifact))).contents->self_test();
  EXPECT_EQ(test.rows(), 16);
  EXPECT_TRUE(std::ranges::none_of(test.columns(0).numbers(), [](double x) { return x > 5.1; }));
}

TEST(SelfTest, OfAWrongShapeIsRefused) {
  fitted::Artifact artifact = SealedToy();
  for (const int rows : {-1, 0, 17, 2'000'000'000}) {
    artifact.mutable_self_test()->set_rows(rows);
    EXPECT_TRUE(FailsWith(DecodeForged(artifact), "self-test")) << rows;
  }
  artifact.clear_self_test();
  EXPECT_TRUE(FailsWith(DecodeForged(artifact), "self-test"));
}

}  // namespace
}  // namespace tabserve::testing
