#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "tabserve/repository/layout.h"
#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/server/metrics/counters.h"
#include "tabserve/server/metrics/drift.h"
#include "tabserve/server/metrics/unknown_values.h"
#include "tabserve/server/options.h"
#include "tabserve/server/wire/response.h"

namespace tabserve::server {

// A loaded version of a model, and what it has seen. Only the latter changes, under its own locks,
// so threads share a version freely.
class Version {
 public:
  // Keeps only what serving needs of the artifact.
  static absl::StatusOr<std::shared_ptr<const Version>> Create(const std::string& model,
                                                               VersionNumber number,
                                                               LoadedArtifact artifact,
                                                               const WatchOptions& options);

  VersionNumber number() const { return number_; }
  const std::string& sha256() const { return sha256_; }
  const std::string& target() const { return target_; }
  const std::string& lineage() const { return lineage_; }
  const Predictor& predictor() const { return predictor_; }
  const ResponseWriter& writer() const { return writer_; }
  // The buckets of tabserve_prediction_value.
  const Edges& value_edges() const { return value_edges_; }

  Counters& counters() const { return counters_; }
  DriftWindow& drift() const { return *drift_; }
  UnknownValues& unknown_values() const { return unknown_values_; }

 private:
  Version(const std::string& model, VersionNumber number, LoadedArtifact& artifact,
          const WatchOptions& options);

  VersionNumber number_;
  std::string sha256_;
  std::string target_;
  std::string lineage_;
  Predictor predictor_;
  ResponseWriter writer_;
  Edges value_edges_;

  mutable Counters counters_;
  std::unique_ptr<DriftWindow> drift_;
  mutable UnknownValues unknown_values_;
};

}  // namespace tabserve::server
