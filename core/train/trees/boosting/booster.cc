#include "tabserve/train/trees/boosting/booster.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "tabserve/base/memory.h"
#include "tabserve/base/random.h"
#include "tabserve/base/status.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/trees/boosting/statistics.h"

namespace tabserve::trees {
namespace {

constexpr size_t kLossSampleRows = 2048;

size_t EncodingCount(const BoostingProblem& problem) {
  return problem.binning.encoded_fields.size() * OrderedStatistics::PerField(problem.loss);
}

// Where a class is thought unlikely its hessians are near 0, and a Newton step overshoots by far.
double LargestStep(const BoostingProblem& problem) {
  constexpr double kForClasses = 5;
  const bool has_classes =
      problem.loss.kind() == Loss::kLogistic || problem.loss.kind() == Loss::kSoftmax;
  if (has_classes && !problem.settings.has_max_delta_step()) return kForClasses;
  const double setting = problem.settings.max_delta_step();
  return setting > 0 ? setting : std::numeric_limits<double>::infinity();
}

}  // namespace

Binning BinForBoosting(const Dataset& data, const spec::GradientBoosting& settings) {
  Binning binning{.encoded_fields = FieldsWithManyValues(data, settings.target_statistics_above())};
  binning.columns = BinDataset<uint8_t>(data, settings.max_bin(), binning.encoded_fields);
  if (binning.encoded_fields.empty()) {
    binning.matrix = std::make_shared<const BinMatrix>(binning.columns, data.rows());
  }
  return binning;
}

Booster::Booster(const BoostingProblem& problem, Split split, size_t index, uint64_t seed)
    : problem_(problem),
      split_(std::move(split)),
      seed_(DeriveSeed(seed, index)),
      first_encoded_feature_(
          static_cast<int>(FeatureCount(problem.data.schema) + index * EncodingCount(problem))),
      matrix_(problem.binning.matrix ? problem.binning.matrix : EncodeAndLayOut()),
      gradients_(problem.loss),
      is_training_(problem.data.rows()),
      base_scores_(problem.loss.BaseScores(split_.train)) {
  const size_t threads = ThreadCount();
  const size_t rows = problem.data.rows();
  for (size_t i = 0; base_scores_.size() >= threads && i < threads; ++i) {
    single_thread_growers_.emplace_back(problem.settings, *matrix_, rows, 1);
  }
  if (base_scores_.size() % threads != 0)
    grower_.emplace(problem.settings, *matrix_, rows, threads);
  for (const RowIndex row : split_.train) is_training_[row] = 1;
  const size_t sampled = std::min(split_.train.size(), kLossSampleRows);
  for (size_t i = 0; i < sampled; ++i) {
    loss_sample_.push_back(split_.train[i * split_.train.size() / sampled]);
  }
  scores_.reserve(base_scores_.size() * problem.data.rows());
  AdviseFilling(scores_.data(), scores_.capacity() * sizeof(double));
  for (const double base : base_scores_) scores_.insert(scores_.end(), problem.data.rows(), base);
}

std::shared_ptr<const BinMatrix> Booster::EncodeAndLayOut() {
  const OrderedStatistics statistics(problem_.data, problem_.loss, split_.train,
                                     DeriveSeed(seed_, "statistics"));
  const size_t per_field = OrderedStatistics::PerField(problem_.loss);
  std::vector<BoostingColumn> columns = problem_.binning.columns;
  const size_t first_column = columns.size();
  encodings_.resize(EncodingCount(problem_));
  columns.resize(first_column + encodings_.size());
  ParallelFor(encodings_.size(), [&](size_t i) {
    const Statistic statistic =
        statistics.Make(problem_.binning.encoded_fields[i / per_field], i % per_field);
    encodings_[i].set_field(statistic.field);
    encodings_[i].mutable_numbers()->Add(statistic.by_place.begin(), statistic.by_place.end());
    // Fine bins would let trees pick out rows by their place in the shuffle.
    constexpr int kMostBins = 32;
    columns[first_column + i] =
        BinNumbers<uint8_t>(statistic.cells, first_encoded_feature_ + static_cast<int>(i),
                            std::min(problem_.settings.max_bin(), kMostBins));
  });
  return std::make_shared<const BinMatrix>(std::move(columns), problem_.data.rows());
}

absl::Status Booster::AddRound() {
  const spec::GradientBoosting& settings = problem_.settings;
  Bag bag{.is_training = is_training_};
  if (settings.subsample_freq() > 0) {
    const size_t round = trees_.size() / base_scores_.size();
    bag.share = settings.subsample();
    bag.seed = DeriveSeed(DeriveSeed(seed_, "rows"), round / settings.subsample_freq());
  }
  RETURN_IF_ERROR(gradients_.Update(scores_));
  const size_t scores = base_scores_.size();
  trees_.resize(trees_.size() + scores);
  const size_t threads = single_thread_growers_.size();
  const size_t turns = threads == 0 ? 0 : scores / threads;
  ParallelFor(threads, [&](size_t thread) {
    for (size_t turn = 0; turn < turns; ++turn) {
      GrowTree(thread * turns + turn, bag, single_thread_growers_[thread]);
    }
  });
  for (size_t score = turns * threads; score < scores; ++score) GrowTree(score, bag, *grower_);
  is_exhausted_ = bag.share == 1 && settings.colsample_bytree() == 1 && !settings.extra_trees() &&
                  std::ranges::none_of(std::span(trees_).last(scores), &GrownTree::has_splits);
  return absl::OkStatus();
}

void Booster::GrowTree(size_t score, const Bag& bag, LeafGrower& grower) {
  const size_t position = trees_.size() - base_scores_.size() + score;
  std::vector<double> values = grower.Grow(
      {gradients_.of(score), gradients_.units(score), bag, DeriveSeed(seed_, position)});
  if (values.size() == 1) {
    values[0] = 0;
  } else if (problem_.loss.kind() == Loss::kAbsolute) {
    // The gradient of this loss tells which way to go, but not how far.
    ParallelFor(values.size(), [&](size_t leaf) {
      values[leaf] = problem_.loss.MedianResidual(scores_, grower.RowsOf(static_cast<int>(leaf)));
    });
  }
  const double largest = LargestStep(problem_);
  for (double& value : values) {
    value = std::clamp(value, -largest, largest) * problem_.settings.learning_rate();
  }
  trees_[position] = grower.Finish(values, &scores_[score * problem_.data.rows()]);
}

void Booster::Export(size_t rounds, double share, fitted::TreeEnsemble& ensemble,
                     std::span<double> importances) const {
  const auto scores = static_cast<int>(base_scores_.size());
  ensemble.mutable_base_scores()->Resize(scores, 0);
  for (int score = 0; score < scores; ++score) {
    ensemble.set_base_scores(score, ensemble.base_scores(score) + share * base_scores_[score]);
  }
  std::vector<int> feature_of_field = {0};
  for (const Field& field : problem_.data.schema) {
    feature_of_field.push_back(feature_of_field.back() + static_cast<int>(field.width()));
  }
  for (const fitted::CategoryEncoding& encoding : encodings_) *ensemble.add_encodings() = encoding;

  for (size_t i = 0; i < rounds * scores; ++i) {
    if (!trees_[i].has_splits()) continue;
    fitted::Tree& tree = *ensemble.add_trees();
    const std::vector<double> gains = trees_[i].Export({}, tree);
    tree.set_score(static_cast<int>(i % scores));
    for (double& value : *tree.mutable_leaf_values()) value *= share;
    for (int split = 0; split < gains.size(); ++split) {
      const int encoding = tree.features(split) - first_encoded_feature_;
      importances[encoding < 0 ? tree.features(split)
                               : feature_of_field[encodings_[encoding].field()]] += gains[split];
    }
  }
}

}  // namespace tabserve::trees
