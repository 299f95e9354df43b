#include "tabserve/repository/compatibility.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"

#include "tabserve/base/text.h"

namespace tabserve {
namespace {

using Column = Contract::Column;

std::string TypeOf(const Column& column) {
  const std::string name(ColumnTypeName(column.type));
  if (column.type != ColumnType::kCategory) return name;
  if (column.categories.kind() == CategoryKind::kNumbers) return name + " (numbers)";
  if (column.categories.kind() == CategoryKind::kBooleans) return name + " (true or false)";
  return name;
}

// The texts that `live` knows as a category or a null, and `next` does not.
std::vector<std::string> ForgottenTexts(const Column& live, const Column& next) {
  std::vector<std::string> texts = *live.categories.values();
  if (live.takes_nulls) {
    texts.insert(texts.end(), live.missing_markers.begin(), live.missing_markers.end());
  }
  std::erase_if(texts, [&](const std::string& text) {
    return next.categories.FindText(text) != kUnknownCode ||
           (next.takes_nulls && std::ranges::count(next.missing_markers, text) > 0);
  });
  return texts;
}

// Empty if `next` takes every cell that `live` takes.
std::string BreakingChange(const Column& live, const Column& next) {
  if (TypeOf(live) != TypeOf(next)) {
    return absl::StrCat("changes from ", TypeOf(live), " to ", TypeOf(next));
  }
  if (live.takes_nulls && !next.takes_nulls) return "no longer takes missing values";
  const bool is_closed = next.type == ColumnType::kCategory && !next.takes_unknown;
  if (is_closed && live.takes_unknown) return "no longer takes unknown categories";
  if (is_closed && next.categories.case_sensitive() && !live.categories.case_sensitive()) {
    return "no longer takes its categories in another case";
  }
  if (is_closed || next.type == ColumnType::kDatetime) {
    const std::vector<std::string> forgotten = ForgottenTexts(live, next);
    if (!forgotten.empty()) return "no longer takes " + QuoteList(forgotten);
  }
  if (!live.datetime_format.empty() && live.datetime_format != next.datetime_format) {
    return "no longer takes dates in the form " + Quote(live.datetime_format);
  }
  return "";
}

std::string AnswerOf(const Predictor& predictor) {
  if (predictor.answer_kind() == AnswerKind::kValues) return "a number";
  const bool has_scores = predictor.answer_kind() == AnswerKind::kScores;
  std::string answer =
      (has_scores ? "scores for " : "probabilities of ") + QuoteList(predictor.classes());
  if (const auto positive = predictor.positive_class()) {
    absl::StrAppend(&answer, " with ", Quote(predictor.classes()[*positive]), " positive");
  }
  return answer;
}

}  // namespace

std::vector<std::string> BreakingChanges(const Predictor& live, const Predictor& next) {
  std::vector<std::string> changes;
  if (live.answer_kind() != next.answer_kind() ||
      !std::ranges::equal(live.classes(), next.classes()) ||
      live.positive_class() != next.positive_class()) {
    changes.push_back(absl::StrCat("it answers ", AnswerOf(next), ", not ", AnswerOf(live)));
  }
  const std::span<const Column> today = live.contract().columns();
  for (const Column& column : next.contract().columns()) {
    const std::optional<int> known = live.contract().Find(column.name);
    const std::string change = known && *known < today.size()
                                   ? BreakingChange(today[*known], column)
                                   : "is newly required";
    if (!change.empty())
      changes.push_back(absl::StrCat("column ", Quote(column.name), " ", change));
  }
  if (live.contract().ignores_extra_columns() && !next.contract().ignores_extra_columns()) {
    changes.push_back("it no longer ignores extra columns");
  }
  return changes;
}

std::vector<std::string> ColumnsNoLongerAccepted(std::span<const Contract* const> before,
                                                 std::span<const Contract* const> after) {
  if (after.front()->ignores_extra_columns()) return {};
  std::set<std::string> names;
  for (const Contract* contract : before) {
    for (const std::string& name : contract->KnownNames()) names.insert(name);
  }
  for (const Contract* contract : after) {
    std::erase_if(names, [&](const std::string& name) { return contract->Find(name).has_value(); });
  }
  return {names.begin(), names.end()};
}

}  // namespace tabserve
