#include "tabserve/train/trees/boosting/boosting.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/learner/class_checks.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/splits/inner.h"
#include "tabserve/train/trees/boosting/booster.h"
#include "tabserve/train/trees/family.h"

namespace tabserve {
namespace trees {
namespace {

using Settings = spec::GradientBoosting;

absl::Status Check(const Settings& settings, const Task& task) {
  if (settings.has_objective() &&
      (settings.objective() == Settings::LOG_LOSS) != task.is_classification()) {
    return InputError("the objective is not one for ",
                      task.is_classification()
                          ? "classes. Leave it out, or set task: regression."
                          : "regression. Use squared_error, absolute_error or poisson.");
  }
  if (settings.scale_pos_weight() != 1 && !task.is_binary()) {
    return InputError("scale_pos_weight needs two classes. Remove it",
                      task.is_classification() ? ", and use class_weight." : ".");
  }
  return CheckClassWeight(settings.class_weight(), task);
}

size_t MostRounds(const Settings& settings) {
  if (settings.has_n_estimators()) return settings.n_estimators();
  return settings.early_stopping_rounds() > 0 ? 1000 : 100;
}

absl::StatusOr<Loss> LossOf(const Settings& settings, const Dataset& data, const Task& task) {
  RETURN_IF_ERROR(Check(settings, task));
  RETURN_IF_ERROR(RequireFeatures(data.schema));
  const RowFacts& facts = *data.facts;
  ASSIGN_OR_RETURN(std::vector<double> weights, RowWeights(settings.class_weight(), facts, task));
  if (settings.scale_pos_weight() != 1) {
    weights.resize(facts.rows(), 1);
    for (size_t row = 0; row < facts.rows(); ++row) {
      if (facts.class_of(row) == task.positive_class) weights[row] *= settings.scale_pos_weight();
    }
  }
  Loss::Kind kind = settings.objective() == Settings::L1 ? Loss::kAbsolute : Loss::kSquared;
  if (task.is_classification()) {
    RETURN_IF_ERROR(RequireTwoClasses(facts, weights, task));
    kind = task.is_binary() ? Loss::kLogistic : Loss::kSoftmax;
  } else if (settings.objective() == Settings::POISSON) {
    RETURN_IF_ERROR(CheckCounts(facts));
    kind = Loss::kPoisson;
  }
  return Loss(kind, kind == Loss::kSoftmax ? task.class_count() : 1, facts.target,
              std::move(weights));
}

fitted::Output::Link LinkOf(Loss::Kind kind) {
  if (kind == Loss::kLogistic) return fitted::Output::SIGMOID;
  if (kind == Loss::kSoftmax) return fitted::Output::SOFTMAX;
  return kind == Loss::kPoisson ? fitted::Output::EXP : fitted::Output::IDENTITY;
}

Split AllForTraining(size_t rows) {
  Split split{.train = std::vector<RowIndex>(rows)};
  std::iota(split.train.begin(), split.train.end(), 0);
  return split;
}

// One for each ensemble. Without early stopping it tests no rows.
std::vector<Split> SplitsOf(const Settings& settings, const RowFacts& facts,
                            const FitContext& context) {
  if (settings.early_stopping_rounds() > 0) {
    const uint64_t seed = DeriveSeed(context.SeedFor(settings), "validation");
    if (settings.early_stopping_folds() > 1) {
      auto folds = InnerFolds(facts, context.task, settings.early_stopping_folds(), seed);
      if (folds.ok()) return *std::move(folds);
    } else {
      auto split = InnerHoldout(facts, context.task, settings.validation_fraction(), seed);
      if (split.ok()) return {*std::move(split)};
    }
    context.Warn(
        "There are too few rows or groups to set some aside, so nothing stopped it early.");
  }
  return {AllForTraining(facts.rows())};
}

// Boosters that advance together, and stop together by their mean loss.
class Run {
 public:
  Run(const BoostingProblem& problem, const FitContext& context) : problem_(problem) {
    std::vector<Split> splits = SplitsOf(problem.settings, *problem.data.facts, context);
    validates_ = !splits.front().test.empty();
    boosters_.resize(splits.size());
    ParallelFor(splits.size(), [&](size_t i) {
      boosters_[i] = std::make_unique<Booster>(problem, std::move(splits[i]), i,
                                               context.SeedFor(problem.settings));
    });
  }

  // Goes on from where the last call ended.
  absl::Status AdvanceTo(size_t rounds) {
    while (training_loss_.size() < rounds && !has_stopped()) RETURN_IF_ERROR(AddRound());
    return absl::OkStatus();
  }

  absl::StatusOr<ModelFit> Fit(const FitContext& context) const {
    ModelFit fit{.link = LinkOf(problem_.loss.kind()),
                 .importances = std::vector<double>(FeatureCount(problem_.data.schema)),
                 .training_loss = training_loss_,
                 .validation_loss = validation_loss_};
    fitted::TreeEnsemble ensemble;
    if (validates_ && problem_.settings.refit()) {
      Booster whole(problem_, AllForTraining(problem_.data.rows()), 0,
                    context.SeedFor(problem_.settings));
      for (size_t round = 0; round < kept_rounds_; ++round) RETURN_IF_ERROR(whole.AddRound());
      whole.Export(kept_rounds_, 1, ensemble, fit.importances);
    } else {
      const double share = 1 / static_cast<double>(boosters_.size());
      for (const auto& booster : boosters_)
        booster->Export(kept_rounds_, share, ensemble, fit.importances);
    }
    if (ensemble.trees().empty()) {
      context.Warn(
          "No split was worth making, so every row gets the same answer. On a small table, lower "
          "min_child_samples.");
    } else if (validates_) {
      context.Note(absl::StrCat("Early stopping kept ", kept_rounds_, " of ",
                                Counted(training_loss_.size(), "round"), "."));
    }
    Normalize(fit.importances);
    fit.model = Share(std::move(ensemble));
    return fit;
  }

 private:
  bool has_stopped() const {
    return std::ranges::all_of(boosters_, &Booster::is_exhausted) ||
           (validates_ &&
            training_loss_.size() > last_gain_ + problem_.settings.early_stopping_rounds());
  }

  absl::Status AddRound() {
    std::vector<double> training(boosters_.size());
    std::vector<double> validation(boosters_.size());
    RETURN_IF_ERROR(TryParallelFor(boosters_.size(), [&](size_t i) {
      RETURN_IF_ERROR(boosters_[i]->AddRound());
      training[i] = boosters_[i]->TrainingLoss();
      validation[i] = boosters_[i]->ValidationLoss();
      return absl::OkStatus();
    }));
    const auto mean = [](const std::vector<double>& losses) {
      return std::accumulate(losses.begin(), losses.end(), 0.0) /
             static_cast<double>(losses.size());
    };
    training_loss_.push_back(mean(training));
    if (validates_) {
      RecordValidation(mean(validation));
    } else {
      kept_rounds_ = training_loss_.size();
    }
    return absl::OkStatus();
  }

  void RecordValidation(double loss) {
    const size_t round = validation_loss_.size();
    validation_loss_.push_back(loss);
    if (round == 0 || loss < validation_loss_[kept_rounds_ - 1]) kept_rounds_ = round + 1;
    const double least_gain =
        problem_.settings.early_stopping_tolerance() * std::abs(validation_loss_[0]);
    if (loss < validation_loss_[last_gain_] - least_gain) last_gain_ = round;
  }

  BoostingProblem problem_;
  std::vector<std::unique_ptr<Booster>> boosters_;
  bool validates_;
  std::vector<double> training_loss_;
  std::vector<double> validation_loss_;
  size_t kept_rounds_ = 0;
  // The last round, from 0, that improved by more than the tolerance.
  size_t last_gain_ = 0;
};

std::pair<int, int> BinningKey(const Settings& settings) {
  return {settings.max_bin(), settings.target_statistics_above()};
}

}  // namespace
}  // namespace trees

void FitGradientBoosting(std::span<const spec::GradientBoosting* const> family, const Dataset& data,
                         const FitContext& context, ModelSink sink) {
  std::map<std::pair<int, int>, trees::Binning> binnings;
  for (const auto* settings : family) {
    const auto [binning, is_new] = binnings.try_emplace(trees::BinningKey(*settings));
    if (is_new) binning->second = trees::BinForBoosting(data, *settings);
  }
  std::vector<std::vector<size_t>> groups =
      trees::GroupFamily(family, [](auto& settings) { settings.clear_n_estimators(); });
  const FitContext quiet{context.task, context.seed, context.path};
  const FitContext& own = family.size() == 1 ? context : quiet;

  ParallelFor(groups.size(), [&](size_t index) {
    std::vector<size_t>& group = groups[index];
    std::ranges::sort(group, {},
                      [&](size_t position) { return trees::MostRounds(*family[position]); });
    const spec::GradientBoosting& settings = *family[group.front()];
    const absl::StatusOr<trees::Loss> loss = trees::LossOf(settings, data, context.task);
    if (!loss.ok()) {
      for (const size_t position : group) sink(position, loss.status());
      return;
    }
    trees::Run run({settings, data, binnings.at(trees::BinningKey(settings)), *loss}, own);
    absl::Status status;
    for (const size_t position : group) {
      if (status.ok()) status = run.AdvanceTo(trees::MostRounds(*family[position]));
      status.ok() ? sink(position, run.Fit(own)) : sink(position, status);
    }
  });
}

absl::StatusOr<Schema> PreviewGradientBoosting(const spec::GradientBoosting& settings,
                                               const Schema&, PreviewContext& context) {
  RETURN_IF_ERROR(trees::Check(settings, context.task));
  return Schema();
}

}  // namespace tabserve
