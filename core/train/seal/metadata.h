// A training run as JSON. docs/training.md lists the keys.
#pragma once

#include <span>
#include <string>

#include "tabserve/train/json.h"
#include "tabserve/train/scores/scores.h"

namespace tabserve {
namespace fitted {
class Artifact;
}
class Contract;
struct Training;

// What Prepare has settled: the data, the task, the spec and the splits.
Json DescribePlan(const Training& training);

// That, with what Train found. It holds no path and no time, so it can be sealed in the artifact.
// `contract` is the sealed pipeline's.
Json DescribeTraining(const Training& training, const Contract& contract,
                      std::span<const std::string> feature_names);

Json DescribeContract(const Contract& contract);

// Adds `test` and `baseline` with the usual scores and those in `asked`, `test_intervals` for the
// latter, and for classes `confusion_matrix` and `per_class`. The baseline learns from `known`.
void DescribeTest(const ScoredRows& rows, const RowFacts& known, const Task& task,
                  std::span<const Score* const> asked, uint64_t seed, Json& json);

// The artifact's lineage, or an empty object if it has none.
Json LineageOf(const fitted::Artifact& artifact);

// The text under a key of the spec in the lineage, such as "weight". Empty if there is none.
std::string SpecTextIn(const fitted::Artifact& artifact, const std::string& key);

}  // namespace tabserve
