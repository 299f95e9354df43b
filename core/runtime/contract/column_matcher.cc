#include "tabserve/runtime/contract/column_matcher.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "tabserve/base/text.h"

namespace tabserve {

void ColumnMatcher::Begin(const Scope& scope) {
  scope_ = scope;
  names_ = scope.contract->reported_names().first(scope.contract->columns().size());
  short_names_ = scope.contract->short_names();
  seen_.assign(scope.contract->columns().size() + scope.contract->ignored_columns().size(), 0);
  matched_ = 0;
}

int ColumnMatcher::LookUp(absl::string_view name) {
  const std::optional<int> position = scope_.contract->Find(name);
  if (!position) {
    RefuseUnknown(name);
    return kNone;
  }
  if (seen_[*position]) {
    scope_.findings->Refuse(Violation::kRepeatedColumn, name, scope_.row,
                            [] { return "it appears more than once. Give each column once."; });
    return kNone;
  }
  seen_[*position] = 1;
  if (*position >= names_.size()) return kNone;
  ++matched_;
  return *position;
}

void ColumnMatcher::RefuseUnknown(absl::string_view name) {
  const Contract& contract = *scope_.contract;
  if (contract.ignores_extra_columns()) return;
  if (std::binary_search(scope_.tolerated.begin(), scope_.tolerated.end(), name)) return;
  scope_.findings->Refuse(Violation::kUnknownColumn, name, scope_.row, [&] {
    const std::string hint = DidYouMean(name, names_);
    return absl::StrCat("the model has no such column.", hint.empty() ? " Leave it out." : hint);
  });
}

bool ColumnMatcher::End() {
  const std::span<const Contract::Column> columns = scope_.contract->columns();
  if (matched_ == columns.size()) return true;
  for (int column = 0; column < columns.size(); ++column) {
    if (matched(column)) continue;
    scope_.findings->Refuse(Violation::kMissingColumn, columns[column].name, scope_.row, [&] {
      return absl::StrCat("this required column is missing.",
                          columns[column].takes_nulls ? " Give a null if there is no value." : "");
    });
  }
  return false;
}

}  // namespace tabserve
