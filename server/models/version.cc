#include "tabserve/server/models/version.h"

#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve::server {
namespace {

std::span<const double> ValueEdges(AnswerKind kind, const fitted::Profile& profile) {
  static constexpr double kProbabilities[] = {0.01, 0.05, 0.1, 0.2, 0.3,  0.4, 0.5,
                                              0.6,  0.7,  0.8, 0.9, 0.95, 0.99};
  static constexpr double kScores[] = {-4, -2, -1, -0.5, 0, 0.5, 1, 2, 4};
  if (kind == AnswerKind::kProbabilities) return kProbabilities;
  if (kind == AnswerKind::kScores) return kScores;
  return {profile.target_edges().data(), static_cast<size_t>(profile.target_edges_size())};
}

}  // namespace

Version::Version(const std::string& model, VersionNumber number, LoadedArtifact& artifact,
                 const WatchOptions& options)
    : number_(number),
      sha256_(artifact.sha256),
      target_(artifact.contents->target()),
      lineage_(artifact.contents->lineage()),
      predictor_(std::move(artifact.predictor)),
      writer_(model, number, predictor_),
      unknown_values_(options.unknown_values) {}

absl::StatusOr<std::shared_ptr<const Version>> Version::Create(const std::string& model,
                                                               VersionNumber number,
                                                               LoadedArtifact artifact,
                                                               const WatchOptions& options) {
  constexpr absl::string_view kPlace = "the artifact's profile is not valid";
  std::shared_ptr<Version> version(new Version(model, number, artifact, options));
  const fitted::Profile& profile = artifact.contents->profile();
  const Predictor& predictor = version->predictor_;
  ASSIGN_OR_RETURN(version->value_edges_,
                   Within(kPlace, Edges::Create(ValueEdges(predictor.answer_kind(), profile))));
  ASSIGN_OR_RETURN(
      version->drift_,
      Within(kPlace, DriftWindow::Create(profile, predictor.contract(), options.drift_window)));
  return version;
}

}  // namespace tabserve::server
