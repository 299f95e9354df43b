#pragma once

#include <string>
#include <vector>

#include "tabserve/v1/fitted/trees.pb.h"
#include "tabserve/v1/spec/trees.pb.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {

// The raw scores, found by following the fitted message one node at a time.
Rows PlainScores(const fitted::TreeEnsemble& ensemble, const Dataset& data);

// The raw scores, as the product computes them.
Rows Scores(const google::protobuf::Message& model, const Dataset& data);
// The first score of each row.
std::vector<double> FirstScores(const ModelFit& fit, const Dataset& data);

inline const fitted::TreeEnsemble& EnsembleOf(const ModelFit& fit) {
  return static_cast<const fitted::TreeEnsemble&>(*fit.model);
}

template <typename Settings>
ModelFit Fit(const std::string& settings, const Problem& problem, Remarks* remarks = nullptr) {
  return ValueOrThrow(FitModelOn(SettingsOf<Settings>(settings), problem, remarks));
}

// Rows [begin, end) of a problem.
Problem Slice(const Problem& problem, size_t begin, size_t end);

// The problem with other row facts.
Problem WithFacts(Problem problem, RowFacts facts);

}  // namespace tabserve::testing
