#include "tabserve/train/trees/forest/forest.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"

#include "tabserve/base/status.h"
#include "tabserve/train/learner/class_checks.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/trees/family.h"
#include "tabserve/train/trees/forest/grower.h"
#include "tabserve/v1/fitted/trees.pb.h"

namespace tabserve {
namespace trees {
namespace {

using Settings = spec::RandomForest;

Settings AsForest(const spec::DecisionTree& tree) {
  Settings forest;
  forest.set_max_bins(tree.max_bins());
  forest.set_n_estimators(1);
  forest.set_bootstrap(false);
  forest.MergeFromString(tree.SerializeAsString());
  if (!tree.has_max_features()) forest.mutable_max_features()->set_rule(spec::MaxFeatures::NONE);
  return forest;
}

bool BalancesEachDraw(const Settings& settings, const Task& task) {
  return task.is_classification() &&
         settings.class_weight().rule() == spec::ClassWeight::BALANCED_SUBSAMPLE;
}

// The class weights that are the same for every tree.
const spec::ClassWeight& FixedClassWeight(const Settings& settings, const Task& task) {
  return BalancesEachDraw(settings, task) ? spec::ClassWeight::default_instance()
                                          : settings.class_weight();
}

absl::Status Check(const Settings& settings, const Task& task) {
  const bool is_for_classes = settings.criterion() <= spec::LOG_LOSS;
  if (settings.has_criterion() && is_for_classes != task.is_classification()) {
    return InputError("the criterion ",
                      absl::AsciiStrToLower(spec::Criterion_Name(settings.criterion())),
                      is_for_classes ? " is for classes. Use squared_error or poisson."
                                     : " is for regression. Use gini or entropy.");
  }
  if (settings.has_max_samples() && !settings.bootstrap()) {
    return InputError("max_samples has no effect without bootstrap. Remove one of the two.");
  }
  return CheckClassWeight(FixedClassWeight(settings, task), task);
}

size_t SumCount(const Task& task) { return task.class_count() > 2 ? task.class_count() : 1; }

// With very many classes, the totals of all bins would not fit in memory.
int MostBins(const Settings& settings, const Task& task) {
  return std::min<int>(settings.max_bins(), std::max<size_t>((1 << 22) / SumCount(task), 256));
}

size_t RowsMeant(const spec::RowCount& setting, size_t rows, size_t least) {
  const double meant = setting.has_share() ? std::ceil(setting.share() * static_cast<double>(rows))
                                           : static_cast<double>(setting.count());
  return std::max(least, static_cast<size_t>(std::min(meant, 0x1p40)));
}

size_t FeaturesDrawn(const Settings& settings, const Task& task, size_t features) {
  const spec::MaxFeatures& setting = settings.max_features();
  const auto all = static_cast<double>(features);
  double drawn = all;
  if (setting.has_count()) {
    drawn = setting.count();
  } else if (setting.has_share()) {
    drawn = setting.share() * all;
  } else if (setting.rule() == spec::MaxFeatures::LOG2) {
    drawn = std::log2(all);
  } else if (setting.rule() == spec::MaxFeatures::SQRT ||
             (!settings.has_max_features() && task.is_classification())) {
    drawn = std::sqrt(all);
  }
  return static_cast<size_t>(std::max(drawn, 1.0));
}

Cut CutOf(const Settings& settings, size_t rows) {
  Cut cut{.fewest_rows = RowsMeant(settings.min_samples_split(), rows, 2)};
  if (settings.has_max_depth()) cut.max_depth = settings.max_depth();
  if (settings.has_max_leaf_nodes()) cut.max_leaves = settings.max_leaf_nodes();
  cut.max_depth = std::min(cut.max_depth, cut.max_leaves - 1);
  return cut;
}

Impurity ImpurityOf(spec::Criterion criterion) {
  if (criterion == spec::ENTROPY || criterion == spec::LOG_LOSS) return Impurity::kEntropy;
  return criterion == spec::POISSON ? Impurity::kPoisson : Impurity::kVariance;
}

// The splitter measures entropy in nats, and with two classes sees the variance of only one.
double LeastGain(const Settings& settings, const Task& task) {
  const double decrease = settings.min_impurity_decrease();
  if (ImpurityOf(settings.criterion()) == Impurity::kEntropy) return decrease * std::numbers::ln2;
  return task.is_binary() ? decrease / 2 : decrease;
}

absl::StatusOr<std::vector<GrownTree>> GrowForest(const Settings& settings, const Cut& limits,
                                                  bool will_be_cut,
                                                  std::span<const ForestColumn> columns,
                                                  const Dataset& data, const FitContext& context) {
  const Task& task = context.task;
  RETURN_IF_ERROR(Check(settings, task));
  RETURN_IF_ERROR(RequireFeatures(data.schema));
  if (settings.criterion() == spec::POISSON) RETURN_IF_ERROR(CheckCounts(*data.facts));
  ASSIGN_OR_RETURN(const std::vector<double> weights,
                   RowWeights(FixedClassWeight(settings, task), *data.facts, task));
  std::vector<RowIndex> rows;
  for (RowIndex row = 0; row < data.rows(); ++row) {
    if (weights.empty() || weights[row] > 0) rows.push_back(row);
  }
  if (rows.empty()) return InputError("every row has a weight of 0.");
  const size_t draws =
      settings.has_max_samples()
          ? std::min(RowsMeant(settings.max_samples(), rows.size(), 1), rows.size())
          : rows.size();
  const ForestPlan plan{
      .columns = columns,
      .targets = data.facts->target,
      .weights = weights,
      .rows = rows,
      .draws = settings.bootstrap() ? draws : 0,
      .balanced_classes = BalancesEachDraw(settings, task) ? task.class_count() : 0,
      .rules = {ImpurityOf(settings.criterion()), kFirstSum + SumCount(task),
                RowsMeant(settings.min_samples_leaf(), data.rows(), 1)},
      .max_features = FeaturesDrawn(settings, task, FeatureCount(data.schema)),
      .least_gain = LeastGain(settings, task),
      .limits = limits,
      .will_be_cut = will_be_cut || settings.has_max_leaf_nodes()};
  std::vector<GrownTree> trees(settings.n_estimators());
  ParallelFor(trees.size(), [&](size_t tree) {
    trees[tree] = GrowForestTree(plan, DeriveSeed(context.SeedFor(settings), tree));
  });
  return trees;
}

ModelFit Assemble(std::span<const GrownTree> trees, const Cut& cut, const Dataset& data,
                  const Task& task) {
  fitted::TreeEnsemble ensemble;
  ensemble.mutable_base_scores()->Resize(static_cast<int>(SumCount(task)), 0);
  ensemble.set_leaves_hold_all_scores(true);
  ensemble.set_is_averaged(true);
  for (size_t i = 0; i < trees.size(); ++i) ensemble.add_trees();
  std::vector<std::vector<double>> gains(trees.size());
  ParallelFor(trees.size(), [&](size_t i) {
    gains[i] = trees[i].Export(cut, *ensemble.mutable_trees(static_cast<int>(i)));
    Normalize(gains[i]);
  });

  ModelFit fit{
      .link = task.is_classification() ? fitted::Output::PROBABILITIES : fitted::Output::IDENTITY,
      .importances = std::vector<double>(FeatureCount(data.schema))};
  for (int i = 0; i < trees.size(); ++i) {
    const auto& features = ensemble.trees(i).features();
    for (int split = 0; split < features.size(); ++split) {
      fit.importances[features[split]] += gains[i][split];
    }
  }
  Normalize(fit.importances);
  fit.model = Share(std::move(ensemble));
  return fit;
}

void ForgetSizes(Settings& settings) {
  settings.clear_n_estimators();
  settings.clear_max_depth();
  settings.clear_max_leaf_nodes();
  settings.clear_min_samples_split();
}

void FitFamily(std::span<const Settings* const> family, const Dataset& data,
               const FitContext& context, ModelSink sink) {
  std::map<int, std::vector<ForestColumn>> binnings;
  for (const Settings* settings : family) {
    const auto [binning, is_new] = binnings.try_emplace(MostBins(*settings, context.task));
    if (is_new) binning->second = BinDataset<uint16_t>(data, binning->first);
  }
  const std::vector<std::vector<size_t>> groups = GroupFamily(family, ForgetSizes);
  ParallelFor(groups.size(), [&](size_t index) {
    const std::vector<size_t>& group = groups[index];
    Settings largest = *family[group.front()];
    Cut limits = CutOf(largest, data.rows());
    for (const size_t position : group) {
      const Cut cut = CutOf(*family[position], data.rows());
      limits = {std::max(limits.max_depth, cut.max_depth),
                std::min(limits.fewest_rows, cut.fewest_rows)};
      largest.set_n_estimators(std::max(largest.n_estimators(), family[position]->n_estimators()));
    }
    const auto trees = GrowForest(largest, limits, group.size() > 1,
                                  binnings.at(MostBins(largest, context.task)), data, context);
    ParallelFor(group.size(), [&](size_t i) {
      if (!trees.ok()) return sink(group[i], trees.status());
      const Settings& settings = *family[group[i]];
      sink(group[i], Assemble(std::span(*trees).first(settings.n_estimators()),
                              CutOf(settings, data.rows()), data, context.task));
    });
  });
}

}  // namespace
}  // namespace trees

void FitRandomForest(std::span<const spec::RandomForest* const> family, const Dataset& data,
                     const FitContext& context, ModelSink sink) {
  trees::FitFamily(family, data, context, sink);
}

absl::StatusOr<Schema> PreviewRandomForest(const spec::RandomForest& settings, const Schema&,
                                           PreviewContext& context) {
  RETURN_IF_ERROR(trees::Check(settings, context.task));
  return Schema();
}

void FitDecisionTree(std::span<const spec::DecisionTree* const> family, const Dataset& data,
                     const FitContext& context, ModelSink sink) {
  std::vector<spec::RandomForest> forests(family.size());
  std::vector<const spec::RandomForest*> pointers;
  for (size_t i = 0; i < family.size(); ++i) {
    forests[i] = trees::AsForest(*family[i]);
    pointers.push_back(&forests[i]);
  }
  trees::FitFamily(pointers, data, context, sink);
}

absl::StatusOr<Schema> PreviewDecisionTree(const spec::DecisionTree& settings, const Schema& input,
                                           PreviewContext& context) {
  return PreviewRandomForest(trees::AsForest(settings), input, context);
}

}  // namespace tabserve
