#include "tabserve/train/seal/seal.h"

#include <utility>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/status.h"
#include "tabserve/repository/publish.h"
#include "tabserve/train/seal/drift_profile.h"
#include "tabserve/train/seal/metadata.h"
#include "tabserve/train/seal/tables.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

Json MetadataOf(const Training& training, const Json& lineage, const PublishedVersion& published,
                const std::string& sha256) {
  Json metadata = DescribeVersion(lineage, published, sha256);
  metadata["spec"] = SettingsJson(training.spec);
  metadata["timings"] = {{"read_seconds", training.timings.read_seconds},
                         {"search_seconds", training.timings.search_seconds},
                         {"fit_seconds", training.timings.fit_seconds}};
  return metadata;
}

}  // namespace

Json DescribeVersion(const Json& lineage, const PublishedVersion& published,
                     const std::string& sha256) {
  Json metadata = {
      {"name", lineage["name"]},
      {"version", published.version},
      {"path", published.artifact_path},
      {"sha256", sha256},
      {"live", published.is_live},
      {"created", absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone())}};
  metadata.update(lineage);
  return metadata;
}

absl::StatusOr<Json> Seal(const Training& training, const SealingRequest& request,
                          absl::FunctionRef<std::string(const Json&)> render_report) {
  fitted::Artifact artifact;
  artifact.set_name(training.spec.name());
  artifact.set_target(training.spec.target());
  *artifact.mutable_pipeline() = training.sealed().ToMessage();
  const auto& fitted_rows = training.refitted ? training.problem.usable_rows : training.rows.train;
  ASSIGN_OR_RETURN(
      *artifact.mutable_profile(),
      BuildProfile(EncodeRows(training.problem, *training.sealed().inputs, fitted_rows)));
  ASSIGN_OR_RETURN(const Predictor predictor, Predictor::Create(artifact.pipeline()));
  Json lineage =
      DescribeTraining(training, predictor.contract(), FeatureNames(predictor.features()));
  lineage["git_commit"] = request.git_commit.empty() ? Json() : Json(request.git_commit);
  artifact.set_lineage(JsonText(lineage, -1));
  ASSIGN_OR_RETURN(const std::string bytes, EncodeArtifact(artifact));

  Json metadata;
  const auto companions =
      [&](const PublishedVersion& published,
          const LoadedArtifact& loaded) -> absl::StatusOr<std::vector<CompanionFile>> {
    metadata = MetadataOf(training, lineage, published, loaded.sha256);
    std::vector<CompanionFile> files = {{kMetadataFile, JsonText(metadata) + "\n"},
                                        {"report.html", render_report(metadata)}};
    if (training.holdout) files.push_back({"holdout.csv", HoldoutCsv(training)});
    if (training.spec.has_search()) files.push_back({"search.csv", SearchCsv(training)});
    return files;
  };
  RETURN_IF_ERROR(
      PublishVersion(request.repository, training.spec.name(), bytes, companions).status());
  return metadata;
}

}  // namespace tabserve
