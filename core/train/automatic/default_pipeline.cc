#include "tabserve/train/automatic/default_pipeline.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/automatic/columns.h"
#include "tabserve/train/learners.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/scores/scores.h"
#include "tabserve/train/spec/load.h"
#include "tabserve/train/spec/steps.h"
#include "tabserve/train/spec/yaml.h"

namespace tabserve {
namespace {

// Boosting takes gaps and categories as they are, so the steps that the linear model needs are
// only places here, which the search fills.
constexpr absl::string_view kPipeline = R"(
pipeline:
  - name: prep
    column_transformer:
      - name: num
        select: number
        steps: [{name: fill, passthrough: {}}, {name: scale, passthrough: {}}]
      - name: cat
        select: category
        steps: [{name: fill, passthrough: {}}, {name: encode, passthrough: {}}]
      - name: date
        select: datetime
        steps:
          - datetime_parts
          - column_transformer: [{name: part, select: number}]
          - {name: fill, passthrough: {}}
          - {name: scale, passthrough: {}}
  - {name: model, gradient_boosting: {$0}}
)";

// For each branch of that pipeline: its columns, and what the search puts in it.
constexpr struct {
  ColumnType type;
  absl::string_view for_linear;
} kBranches[] = {
    {ColumnType::kNumber,
     "prep__num__fill: [{simple_imputer: {strategy: median, add_indicator: true}}], "
     "prep__num__scale: [standard_scaler]"},
    {ColumnType::kCategory,
     "prep__cat__fill: [{simple_imputer: {strategy: constant}}], "
     "prep__cat__encode: [{one_hot_encoder: {max_categories: 64}}]"},
    {ColumnType::kDatetime,
     "prep__date__fill: [{simple_imputer: {strategy: median}}], "
     "prep__date__scale: [standard_scaler]"},
};

// From this many rows on, a fifth of them is enough to tell two models apart, and a tenth to stop
// boosting. Below it, the danger is fitting noise.
constexpr size_t kManyRows = 4000;

// A tree learns an interaction only if it draws all the columns in it. Among fewer columns than
// this, one that is left out seldom has another to stand in for it.
constexpr size_t kFewestColumnsToSample = 10;

double MeanWeight(const RowFacts& facts, std::span<const RowIndex> rows) {
  double total = 0;
  for (const RowIndex row : rows) total += facts.weight_of(row);
  return total / static_cast<double>(rows.size());
}

std::string BoostingSettings(const Problem& problem, std::span<const RowIndex> rows,
                             size_t columns) {
  const double weight = MeanWeight(problem.facts, rows);
  std::string settings =
      absl::StrCat("subsample: 0.8, early_stopping_rounds: 30, reg_lambda: ", weight,
                   ", min_child_weight: ", 0.1 * weight, ", ");
  if (columns >= kFewestColumnsToSample) settings += "colsample_bytree: 0.7, ";
  // Log loss has a natural scale. This keeps trees from growing among rows that are already right.
  if (problem.task.is_classification())
    absl::StrAppend(&settings, "min_split_gain: ", 0.05 * weight, ", ");
  if (rows.size() >= kManyRows) {
    return settings +
           "num_leaves: 48, min_child_samples: 10, early_stopping_tolerance: 0.0001, refit: true";
  }
  settings +=
      "num_leaves: 12, min_child_samples: 4, min_data_per_group: 20, max_bin: 64, extra_trees: "
      "true, early_stopping_tolerance: 0.001, ";
  // Folds in time would leave each ensemble only the early rows.
  if (!problem.facts.order.empty()) return settings + "refit: true";
  // With more classes, each ensemble already has a tree for every class.
  return absl::StrCat(settings, "early_stopping_folds: ", problem.task.class_count() > 2 ? 3 : 5);
}

// Positions in the table.
std::vector<int> ChooseColumns(const Problem& problem, std::span<const RowIndex> rows,
                               Remarks& remarks) {
  std::vector<int> columns = problem.features;
  std::erase_if(columns, [&](int position) {
    const Table::Column& column = problem.table.columns[position];
    return column.type == ColumnType::kText ||
           std::ranges::count(problem.task.reserved_columns, column.name) > 0;
  });
  std::vector<ColumnUse> uses(columns.size());
  ParallelFor(uses.size(),
              [&](size_t i) { uses[i] = JudgeColumn(problem.table.columns[columns[i]], rows); });

  std::vector<int> kept;
  std::vector<std::string> ids, constants;
  const bool has_features = std::ranges::count(uses, ColumnUse::kFeature) > 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Table::Column& column = problem.table.columns[columns[i]];
    // A counter that is all there is must be what the target depends on.
    if (uses[i] == ColumnUse::kFeature ||
        (uses[i] == ColumnUse::kId && !has_features && !column.is_coded())) {
      kept.push_back(columns[i]);
    } else {
      (uses[i] == ColumnUse::kId ? ids : constants).push_back(column.name);
    }
  }
  if (!ids.empty()) {
    remarks.notes.push_back(absl::StrCat(
        "Left out as ids: ", QuoteList(ids, 30),
        ". To keep one, add it to the columns of the pipeline that 'tabserve init' prints."));
  }
  if (!constants.empty()) {
    remarks.notes.push_back(absl::StrCat("Left out as constant: ", QuoteList(constants, 30), "."));
  }
  return kept;
}

// Names the branch's columns unless they are all of their type. Returns whether it has any.
bool AssignColumns(const Problem& problem, std::span<const int> kept, ColumnType type,
                   spec::Branch& branch) {
  const auto is_of_type = [&](int position) {
    return problem.table.columns[position].type == type;
  };
  const auto count = std::ranges::count_if(kept, is_of_type);
  if (count < std::ranges::count_if(problem.features, is_of_type)) {
    branch.clear_select();
    for (const int position : kept) {
      if (is_of_type(position)) branch.add_columns(problem.table.columns[position].name);
    }
  }
  return count > 0;
}

// Regression counts as one class.
std::vector<size_t> CountClasses(const Problem& problem, std::span<const RowIndex> rows) {
  if (!problem.task.is_classification()) return {rows.size()};
  std::vector<size_t> counts(problem.task.class_count());
  for (const RowIndex row : rows) ++counts[problem.facts.class_of(row)];
  return counts;
}

// Whether random splits that test only the larger classes can tell two models apart.
bool CanTestOtherClasses(const Problem& problem, std::span<const size_t> counts,
                         const spec::Spec& spec) {
  // A cut between groups or times could leave a class with no row to train on.
  if (!problem.facts.groups.empty() || !problem.facts.order.empty()) return false;
  // A fifth of five rows is one to test.
  if (std::ranges::count_if(counts, [](size_t count) { return count >= 5; }) < 2) return false;
  if (spec.scoring().empty()) return true;
  // A score of ranks is undefined unless every class is tested.
  const absl::StatusOr<const Score*> score = FindScore(spec.scoring(0), problem.task);
  return score.ok() && (*score)->reads != Score::kRanks;
}

void WarnOfLoneClasses(const Task& task, std::span<const size_t> counts, bool validates,
                       Remarks& remarks) {
  std::vector<std::string> lone;
  for (size_t i = 0; i < task.classes.size(); ++i) {
    if (counts[i] == 1) lone.push_back(task.classes[i]);
  }
  if (lone.empty()) return;
  remarks.warnings.push_back(absl::StrCat(
      "Only one row is there to train on for ",
      lone.size() == 1 ? "class " : "each of the classes ", QuoteList(lone), ", so ",
      validates ? "cross-validation tests only the other classes"
                : "nothing is cross-validated, and boosting is not compared with a linear model",
      ". Add rows of such a class, or merge it with another."));
}

void ChooseValidation(const Problem& problem, std::span<const RowIndex> rows, spec::Spec& spec,
                      Remarks& remarks) {
  spec::Splitter& cv = *spec.mutable_cv();
  const std::vector<size_t> counts = CountClasses(problem, rows);
  const size_t rarest = std::ranges::min(counts);
  if (rarest < 2) {
    const bool validates = CanTestOtherClasses(problem, counts, spec);
    WarnOfLoneClasses(problem.task, counts, validates, remarks);
    if (!validates) return cv.set_kind(spec::Splitter::NONE);
    // Unlike folds, these splits always keep a lone row on the training side.
    cv.set_kind(spec::Splitter::STRATIFIED_SHUFFLE_SPLIT);
    cv.mutable_test_size()->set_share(0.2);
    if (rows.size() >= kManyRows) cv.set_n_splits(1);
  } else if (rarest < cv.n_splits()) {
    cv.set_n_splits(static_cast<int>(rarest));
  } else if (rows.size() >= kManyRows && rarest >= kManyRows / 40) {
    cv.set_n_splits(1);
    cv.mutable_test_size()->set_share(0.2);
    if (!problem.facts.order.empty()) return;
    cv.set_kind(problem.task.is_classification() ? spec::Splitter::STRATIFIED_SHUFFLE_SPLIT
                                                 : spec::Splitter::SHUFFLE_SPLIT);
  }
}

// Returns whether any of the overrides replaces the pipeline's model.
absl::StatusOr<bool> ReplaceModel(std::span<const std::string> overrides, spec::Spec& spec) {
  bool is_replaced = false;
  for (const std::string& assignment : overrides) {
    if (!absl::StartsWith(absl::StripPrefix(assignment, "pipeline."), "model=")) continue;
    RETURN_IF_ERROR(ApplyOverride(assignment, spec));
    is_replaced = true;
  }
  return is_replaced;
}

// Puts the linear model's steps in their places, unless the model does without them.
absl::Status PrepareForModel(absl::string_view for_linear, spec::Spec& spec) {
  const Learner* learner = FindLearner(SettingsOf(*spec.pipeline().rbegin()).GetDescriptor());
  if (learner == nullptr || (learner->takes & kTakesCategories) != 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const spec::Node grid, ParseYaml(absl::StrCat("{", for_linear, "}")));
  for (const spec::Node::Entry& place : grid.entries()) {
    RETURN_IF_ERROR(SetStepPath(place.key(), place.value().items(0), *spec.mutable_pipeline()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ChooseDefaultPipeline(const Problem& problem, std::span<const RowIndex> rows,
                                   std::span<const std::string> overrides, spec::Spec& spec,
                                   Remarks& remarks) {
  const std::vector<int> columns = ChooseColumns(problem, rows, remarks);
  if (columns.empty()) {
    return InputError(
        "no column is left to learn from, since each is an id, constant or free text. "
        "Add columns that vary, or write a pipeline in a spec.");
  }
  ASSIGN_OR_RETURN(
      const spec::Spec outline,
      ParseSpec(absl::Substitute(kPipeline, BoostingSettings(problem, rows, columns.size()))));
  *spec.mutable_pipeline() = outline.pipeline();
  spec::ColumnTransformer& prep = *spec.mutable_pipeline(0)->mutable_column_transformer();
  prep.clear_branches();
  std::vector<absl::string_view> for_linear;
  for (int i = 0; i < std::ssize(kBranches); ++i) {
    spec::Branch branch = outline.pipeline(0).column_transformer().branches(i);
    if (!AssignColumns(problem, columns, kBranches[i].type, branch)) continue;
    *prep.add_branches() = std::move(branch);
    for_linear.push_back(kBranches[i].for_linear);
  }

  if (!spec.has_cv() && !spec.has_search()) ChooseValidation(problem, rows, spec, remarks);
  ASSIGN_OR_RETURN(const bool has_own_model, ReplaceModel(overrides, spec));
  if (has_own_model) return PrepareForModel(absl::StrJoin(for_linear, ", "), spec);
  if (spec.has_search() || (spec.cv().has_kind() && spec.cv().kind() == spec::Splitter::NONE)) {
    remarks.notes.emplace_back("The default pipeline uses gradient_boosting.");
    return absl::OkStatus();
  }
  const char* linear = problem.task.is_classification() ? "logistic_regression" : "ridge";
  // The linear model comes first so that it wins a tie. The empty grid is the pipeline as it is.
  ASSIGN_OR_RETURN(const spec::Spec comparison,
                   ParseSpec(absl::Substitute("search: {space: [{model: [$0], $1}, {}]}", linear,
                                              absl::StrJoin(for_linear, ", "))));
  *spec.mutable_search() = comparison.search();
  remarks.notes.push_back(absl::StrCat("The default pipeline takes ", linear,
                                       " or gradient_boosting, whichever validates better."));
  return absl::OkStatus();
}

}  // namespace tabserve
