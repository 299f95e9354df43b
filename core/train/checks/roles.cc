// Columns that look like an id, an entity or a time, but that the spec does not treat as one.
#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"

#include "tabserve/base/text.h"
#include "tabserve/train/automatic/names.h"
#include "tabserve/train/checks/row_hasher.h"
#include "tabserve/train/checks/rules.h"
#include "tabserve/train/problem/categories.h"
#include "tabserve/train/steps/statistics.h"

namespace tabserve::checks {
namespace {

bool HoldsLabels(const Survey& survey, const ColumnSurvey& column) {
  const Table::Column& cells = survey.cells(column);
  return cells.is_coded() || (cells.type == ColumnType::kNumber && !column.has_fractions);
}

// In the whole table.
size_t CountValues(const Table::Column& column) {
  return column.is_coded() ? column.dictionary.size() : DistinctNumbers(column.numbers).size();
}

size_t CountFilled(const Table::Column& column) {
  return column.is_coded() ? column.codes.size() - std::ranges::count(column.codes, kMissingCode)
                           : column.numbers.size() - CountGaps(column.numbers);
}

bool OrdersTheFile(const Problem& problem, const Table::Column& column) {
  const std::span<const double> cells(column.numbers.data(), problem.data_file_rows);
  return std::ranges::is_sorted(cells) || std::ranges::is_sorted(cells, std::greater());
}

// What the model receives.
Schema FeaturesOf(const Training& training) {
  const FittedPipeline& pipeline = training.pipeline;
  const Dataset row =
      EncodeRows(training.problem, *pipeline.inputs, std::span(training.rows.train).first(1));
  return ApplySteps(pipeline.steps, row).value_or(row).schema;
}

bool IsShuffled(const Training& training) {
  const RowFacts& facts = training.problem.facts;
  const bool draws_holdout = !training.rows.test.empty() && !training.spec.holdout().has_path();
  return facts.groups.empty() && facts.order.empty() &&
         (draws_holdout || training.validation->folds().is_shuffled);
}

// Whether the rows of each value stand together in the file.
bool ComesInRuns(const Problem& problem, const Table::Column& column) {
  size_t runs = 1;
  for (RowIndex row = 1; row < problem.table.rows; ++row)
    runs += CellKey(column, row) != CellKey(column, row - 1) ? 1 : 0;
  return 2 * runs <= 3 * CountValues(column);
}

// Whether it fixes a coarser column, as a person fixes a sex or a town.
bool HasAttribute(const Survey& survey, const ColumnSurvey& entity) {
  const auto sorted = survey.SortedBy(survey.cells(entity));
  return std::ranges::any_of(survey.columns(), [&](const ColumnSurvey& other) {
    if (other.distinct >= entity.distinct) return false;
    const auto key_at = [&](size_t i) {
      return CellKey(survey.cells(other), survey.rows()[sorted[i].second]);
    };
    size_t changes = 0;
    for (size_t i = 1; i < sorted.size(); ++i) {
      if (key_at(i) == key_at(i - 1)) continue;
      if (sorted[i].first == sorted[i - 1].first) return false;
      ++changes;
    }
    // A column that hardly varies is fixed by anything.
    return 5 * changes >= entity.distinct;
  });
}

bool IsEntity(const Survey& survey, const ColumnSurvey& column) {
  constexpr size_t kLeastValues = 10;
  if (!HoldsLabels(survey, column) || column.distinct < kLeastValues) return false;
  const Table::Column& cells = survey.cells(column);
  if (NameSuggests(cells.name, NameHint::kEntity))
    return 3 * CountValues(cells) <= 2 * CountFilled(cells);

  const Likeness& within = column.within;
  // For a quantity, rows with neighbouring values are nearly as alike as those with equal ones.
  const bool identity_matters = within.share >= 0.25 &&
                                within.share * std::sqrt(within.evidence) >= 5 &&
                                column.across.share < within.share / 2;
  return identity_matters && ((column.distinct >= 30 && within.share >= 0.5) ||
                              ComesInRuns(survey.problem(), cells) || HasAttribute(survey, column));
}

// 0 if the column is no time, and more the likelier it is to date the rows.
int TimeRank(const Survey& survey, const ColumnSurvey& column) {
  constexpr size_t kLeastValues = 10;
  const Table::Column& cells = survey.cells(column);
  if (cells.is_coded() || column.distinct < kLeastValues ||
      10 * column.filled < 9 * survey.rows().size()) {
    return 0;
  }
  const bool is_sorted = OrdersTheFile(survey.problem(), cells);
  const bool is_date =
      cells.type == ColumnType::kDatetime || NameSuggests(cells.name, NameHint::kStamp);
  if (!is_date) return is_sorted && NameSuggests(cells.name, NameHint::kPeriod) ? 2 : 0;
  if (NameSuggests(cells.name, NameHint::kBirth)) return 0;
  return is_sorted ? 3 : 1;
}

}  // namespace

Warning IdIsAFeature(const Training& training, std::span<const int> ids) {
  std::optional<Schema> features;
  std::vector<std::string> names;
  for (const int id : ids) {
    const Table::Column& column = training.problem.table.columns[id];
    if (!IsTaken(training, id)) continue;
    if (column.is_coded()) {
      if (!features) features = FeaturesOf(training);
      // A text that only feeds a step such as regex_extract is no feature itself.
      if (std::ranges::count(*features, column.name, &Field::column) == 0) continue;
    }
    names.push_back(column.name);
  }
  if (names.empty()) return std::nullopt;
  const bool is_one = names.size() == 1;
  return absl::StrCat(
      QuoteList(names), is_one ? " looks like an id" : " look like ids",
      ", with another value in nearly every row. What the model learns from an id does not carry "
      "over to new rows: list ",
      is_one ? "it" : "them", " under drop.");
}

std::optional<int> FindShuffledEntity(const Training& training, const Survey& survey) {
  if (!IsShuffled(training)) return std::nullopt;
  const ColumnSurvey* best = nullptr;
  for (const ColumnSurvey& column : survey.columns()) {
    if ((best == nullptr || column.within.share > best->within.share) && IsEntity(survey, column))
      best = &column;
  }
  return best == nullptr ? std::nullopt : std::optional(best->column);
}

Warning EntityIsShuffled(const Training& training, std::optional<int> entity) {
  if (!entity) return std::nullopt;
  const Table::Column& cells = training.problem.table.columns[*entity];
  return absl::StrFormat(
      "%s looks like an entity, with %d values in %d rows, and a shuffled split puts rows of one "
      "entity on both sides. The scores then flatter the model on new entities: set group_by to "
      "%s.",
      Quote(cells.name), CountValues(cells), CountFilled(cells), Quote(cells.name));
}

Warning TimeIsShuffled(const Training& training, const Survey& survey) {
  if (!IsShuffled(training)) return std::nullopt;
  std::vector<int> ranks;
  for (const ColumnSurvey& column : survey.columns()) ranks.push_back(TimeRank(survey, column));
  const auto best = std::ranges::max_element(ranks);
  if (*best == 0) return std::nullopt;
  const std::string name = Quote(survey.cells(survey.columns()[best - ranks.begin()]).name);
  return absl::StrFormat(
      "%s looks like the time of each row, and a shuffled split trains on rows later than those it "
      "tests. If the model is to predict the future, the scores flatter it: set order_by to %s.",
      name, name);
}

}  // namespace tabserve::checks
