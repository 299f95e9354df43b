#include "tabserve/train/scores/scores.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/scores/formulas.h"

namespace tabserve {
namespace {

namespace f = formulas;
using enum Score::Tasks;
using enum Score::Reads;
using enum Score::Best;
using enum f::Average;

template <f::ClassScore kScore>
f::Value OfPositive(Scorer& scorer) {
  return (scorer.confusion().*kScore)(scorer.task().positive_class);
}

template <f::ClassScore kScore, f::Average kAverage>
f::Value OverClasses(Scorer& scorer) {
  return f::AverageOverClasses(scorer, kScore, kAverage);
}

template <f::Value (*kFormula)(Scorer&, f::Average), f::Average kAverage>
f::Value Averaged(Scorer& scorer) {
  return kFormula(scorer, kAverage);
}

template <f::Value (*kFormula)(Scorer&)>
f::Value RootOf(Scorer& scorer) {
  const f::Value square = kFormula(scorer);
  return square ? f::Value(std::sqrt(*square)) : std::nullopt;
}

constexpr f::ClassScore kPrecision = &Confusion::Precision;
constexpr f::ClassScore kRecall = &Confusion::Recall;
constexpr f::ClassScore kF1 = &Confusion::F1;
constexpr unsigned kNever = 0;
constexpr absl::string_view kNoRows = "no row has any weight";
constexpr absl::string_view kLacksAClass = "a class has no row there";
constexpr absl::string_view kNoPositives = "no row there is positive";
constexpr absl::string_view kConstant = "the target does not vary there";

// clang-format off
constexpr Score kScores[] = {
  {"accuracy",             kClasses, kClasses,    kLabels, kHighest, f::Accuracy, kNoRows},
  {"balanced_accuracy",    kClasses, kClasses,    kLabels, kHighest, f::BalancedAccuracy, kNoRows},
  {"precision",            kBinary,  kBinary,     kLabels, kHighest, OfPositive<kPrecision>, "no row is predicted positive"},
  {"recall",               kBinary,  kBinary,     kLabels, kHighest, OfPositive<kRecall>, kNoPositives},
  {"f1",                   kBinary,  kBinary,     kLabels, kHighest, OfPositive<kF1>, kNoPositives},
  {"precision_macro",      kClasses, kMulticlass, kLabels, kHighest, OverClasses<kPrecision, kMacro>, kNoRows},
  {"recall_macro",         kClasses, kMulticlass, kLabels, kHighest, OverClasses<kRecall, kMacro>, kNoRows},
  {"f1_macro",             kClasses, kMulticlass, kLabels, kHighest, OverClasses<kF1, kMacro>, kNoRows},
  {"precision_weighted",   kClasses, kNever,      kLabels, kHighest, OverClasses<kPrecision, kWeighted>, kNoRows},
  {"recall_weighted",      kClasses, kNever,      kLabels, kHighest, OverClasses<kRecall, kWeighted>, kNoRows},
  {"f1_weighted",          kClasses, kMulticlass, kLabels, kHighest, OverClasses<kF1, kWeighted>, kNoRows},
  // With one label a row, every micro average is the accuracy.
  {"precision_micro",      kClasses, kNever,      kLabels, kHighest, f::Accuracy, kNoRows},
  {"recall_micro",         kClasses, kNever,      kLabels, kHighest, f::Accuracy, kNoRows},
  {"f1_micro",             kClasses, kNever,      kLabels, kHighest, f::Accuracy, kNoRows},
  {"matthews_corrcoef",    kClasses, kNever,      kLabels, kHighest, f::MatthewsCorrelation, "one class is all that is true or predicted"},
  {"roc_auc",              kClasses, kClasses,    kRanks,  kHighest, Averaged<f::RocAuc, kMacro>, kLacksAClass},
  {"roc_auc_ovr",          kClasses, kNever,      kRanks,  kHighest, Averaged<f::RocAuc, kMacro>, kLacksAClass},
  {"roc_auc_ovr_weighted", kClasses, kNever,      kRanks,  kHighest, Averaged<f::RocAuc, kWeighted>, kLacksAClass},
  {"roc_auc_ovo",          kClasses, kNever,      kRanks,  kHighest, Averaged<f::RocAucOneVsOne, kMacro>, kLacksAClass},
  {"roc_auc_ovo_weighted", kClasses, kNever,      kRanks,  kHighest, Averaged<f::RocAucOneVsOne, kWeighted>, kLacksAClass},
  {"average_precision",    kClasses, kBinary,     kRanks,  kHighest, f::AveragePrecision, kLacksAClass},
  {"log_loss",             kClasses, kClasses,    kProbabilities, kLowest, f::LogLoss, "the model gives no probabilities"},
  {"brier_score",          kClasses, kClasses,    kProbabilities, kLowest, f::BrierScore, "the model gives no probabilities"},

  {"mae",                   kRegression, kRegression, kValues, kLowest,  f::MeanAbsoluteError, kNoRows},
  {"mse",                   kRegression, kRegression, kValues, kLowest,  f::MeanSquaredError, kNoRows},
  {"rmse",                  kRegression, kRegression, kValues, kLowest,  RootOf<f::MeanSquaredError>, kNoRows},
  {"r2",                    kRegression, kRegression, kValues, kHighest, f::R2, kConstant},
  {"explained_variance",    kRegression, kNever,      kValues, kHighest, f::ExplainedVariance, kConstant},
  {"mape",                  kRegression, kNever,      kValues, kLowest,  f::MeanAbsolutePercentageError, "a target is 0"},
  {"msle",                  kRegression, kNever,      kValues, kLowest,  f::MeanSquaredLogError, "a value is -1 or less"},
  {"rmsle",                 kRegression, kNever,      kValues, kLowest,  RootOf<f::MeanSquaredLogError>, "a value is -1 or less"},
  {"median_absolute_error", kRegression, kNever,      kValues, kLowest,  f::MedianAbsoluteError, kNoRows},
  {"max_error",             kRegression, kNever,      kValues, kLowest,  f::MaxError, kNoRows},
};
// clang-format on

// scikit-learn's names, without their "neg_".
constexpr std::pair<absl::string_view, absl::string_view> kAliases[] = {
    {"brier", "brier_score"},
    {"brier_score_loss", "brier_score"},
    {"mean_absolute_error", "mae"},
    {"mean_absolute_percentage_error", "mape"},
    {"mean_squared_error", "mse"},
    {"mean_squared_log_error", "msle"},
    {"root_mean_squared_error", "rmse"},
    {"root_mean_squared_log_error", "rmsle"},
};

Score::Tasks KindOf(const Task& task) {
  if (!task.is_classification()) return kRegression;
  return task.is_binary() ? kBinary : kMulticlass;
}

}  // namespace

std::optional<double> Score::Of(Scorer& scorer) const {
  if (reads == kProbabilities && scorer.rows().kind != AnswerKind::kProbabilities)
    return std::nullopt;
  const std::optional<double> value = compute(scorer);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

absl::StatusOr<const Score*> FindScore(absl::string_view name, const Task& task) {
  absl::string_view plain = absl::StripPrefix(name, "neg_");
  for (const auto& [alias, own] : kAliases) plain = plain == alias ? own : plain;
  std::vector<std::string> suitable;
  for (const Score& score : kScores) {
    if ((score.tasks & KindOf(task)) == 0) continue;
    if (score.name == plain) return &score;
    suitable.emplace_back(score.name);
  }
  const absl::string_view task_name = !task.is_classification() ? "regression"
                                      : task.is_binary()        ? "two classes"
                                                                : "many classes";
  return InputError(Quote(name), " is not a score for ", task_name, ".",
                    DidYouMean(plain, suitable), " The scores are: ", absl::StrJoin(suitable, ", "),
                    ".");
}

std::vector<const Score*> UsualScores(const Task& task, AnswerKind kind) {
  std::vector<const Score*> usual;
  for (const Score& score : kScores) {
    const bool has_inputs = score.reads != kProbabilities || kind == AnswerKind::kProbabilities;
    if ((score.usual_for & KindOf(task)) != 0 && has_inputs) usual.push_back(&score);
  }
  return usual;
}

absl::string_view DefaultScore(const Task& task, const RowFacts& facts) {
  if (!task.is_classification()) return "rmse";
  if (!task.is_binary()) return "f1_macro";
  const size_t positives = std::ranges::count(facts.target, task.positive_class);
  return 10 * positives < facts.rows() ? "average_precision" : "roc_auc";
}

}  // namespace tabserve
