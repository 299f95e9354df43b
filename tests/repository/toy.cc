#include "tests/repository/toy.h"

#include "google/protobuf/text_format.h"

#include "tests/support/status_matchers.h"

namespace tabserve::testing {

fitted::Artifact ToyArtifact() {
  constexpr char kText[] = R"(
    name: "toy"
    pipeline {
      contract {
        columns { name: "size" type: NUMBER min: 1 max: 9 }
        columns {
          name: "colour" type: CATEGORY missing_markers: "?"
          categories { values: ["blue", "red"] }
        }
        ignored_columns: "id"
      }
      steps { column_transformer {
        branches { fields: 0 steps { simple_imputer { fill_numbers: 4 } } }
        branches { fields: 1 steps { one_hot_encoder { groups {
          indicators: ["blue", "red"] positions: [0, 1] missing_position: -1 unknown_position: -1
        } } } }
      } }
      model { linear_model { intercepts: -1 coefficients: [0.25, 0.5, -0.75] } }
      output { classes: ["no", "yes"] positive_class: 1 link: SIGMOID }
    })";
  fitted::Artifact artifact;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(kText, &artifact));
  return artifact;
}

absl::StatusOr<PublishedVersion> PublishToy(const std::string& repository,
                                            const fitted::Artifact& artifact) {
  return PublishVersion(
      repository, "toy", FileBytes(artifact),
      [](const PublishedVersion& version, const LoadedArtifact&) {
        return std::vector<CompanionFile>{{kMetadataFile, absl::StrCat(version.version)}};
      });
}

}  // namespace tabserve::testing
