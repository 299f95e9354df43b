#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"

#include "tabserve/train/splits/split.h"
#include "tabserve/train/trees/boosting/gradients.h"
#include "tabserve/train/trees/boosting/leaf_grower.h"
#include "tabserve/v1/fitted/trees.pb.h"

namespace tabserve::trees {

// What can be made of the features before any target is looked at.
struct Binning {
  std::vector<BoostingColumn> columns;
  // The category fields that get target statistics, and so have no column.
  std::vector<int> encoded_fields;
  // Null if there are any such.
  std::shared_ptr<const BinMatrix> matrix;
};

Binning BinForBoosting(const Dataset& data, const spec::GradientBoosting& settings);

// All of these must outlive the boosters.
struct BoostingProblem {
  const spec::GradientBoosting& settings;
  const Dataset& data;
  const Binning& binning;
  const Loss& loss;
};

// One ensemble in the making. It learns from one side of a split, and keeps the scores of both.
class Booster {
 public:
  // Boosters that will be averaged have consecutive indices, which keep their encodings apart.
  Booster(const BoostingProblem& problem, Split split, size_t index, uint64_t seed);

  absl::Status AddRound();

  // Whether no later round can change anything.
  bool is_exhausted() const { return is_exhausted_; }
  // On a sample, if there are many training rows.
  double TrainingLoss() const { return problem_.loss.Mean(scores_, loss_sample_); }
  double ValidationLoss() const { return problem_.loss.Mean(scores_, split_.test); }

  // Adds `share` times the first `rounds` to an ensemble, and their gains to the importances.
  void Export(size_t rounds, double share, fitted::TreeEnsemble& ensemble,
              std::span<double> importances) const;

 private:
  std::shared_ptr<const BinMatrix> EncodeAndLayOut();
  // Fills in the last round's tree for the score.
  void GrowTree(size_t score, const Bag& bag, LeafGrower& grower);

  BoostingProblem problem_;
  Split split_;
  uint64_t seed_;
  int first_encoded_feature_;
  std::vector<fitted::CategoryEncoding> encodings_;
  std::shared_ptr<const BinMatrix> matrix_;
  // With several classes, one for each thread, which then never waits for another within a tree.
  // Each takes 12 bytes a row, less than one class's scores and gradients.
  std::vector<LeafGrower> single_thread_growers_;
  // Uses all threads on each of the trees that those leave over, if any.
  std::optional<LeafGrower> grower_;
  Gradients gradients_;
  std::vector<uint8_t> is_training_;
  std::vector<RowIndex> loss_sample_;
  std::vector<double> base_scores_;
  std::vector<double> scores_;
  // For each round, one for each score.
  std::vector<GrownTree> trees_;
  bool is_exhausted_ = false;
};

}  // namespace tabserve::trees
