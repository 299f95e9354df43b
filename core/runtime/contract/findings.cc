#include "tabserve/runtime/contract/findings.h"

#include <algorithm>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {

absl::string_view ReasonName(Violation::Reason reason) {
  constexpr absl::string_view kNames[Violation::kReasonCount] = {
      "missing_column", "unknown_column", "repeated_column",  "length_mismatch",
      "wrong_type",     "not_finite",     "null_not_allowed", "unknown_category"};
  return kNames[reason];
}

void Findings::Reset(size_t reported_names) {
  oddities_.assign(reported_names, {});
  if (!refused()) return;
  violations_.clear();
  causes_.clear();
  cause_positions_.clear();
  row_causes_.clear();
  refused_whole_ = false;
}

int Findings::CountCause(Violation::Reason reason, absl::string_view column) {
  if (reason == Violation::kUnknownColumn) column = {};
  const auto [entry, is_new] =
      cause_positions_.try_emplace({reason, std::string(column)}, causes_.size());
  if (is_new) causes_.push_back({reason, std::string(column)});
  ++causes_[entry->second].count;
  return entry->second;
}

bool Findings::IsDescribed(Violation::Reason reason, absl::string_view printable_column) const {
  return std::ranges::any_of(violations_, [&](const Violation& violation) {
    return violation.reason == reason && violation.column == printable_column;
  });
}

void Findings::Refuse(Violation::Reason reason, absl::string_view column, std::optional<size_t> row,
                      absl::FunctionRef<std::string()> describe) {
  const int cause = CountCause(reason, column);
  if (row) {
    if (*row >= row_causes_.size()) row_causes_.resize(*row + 1, -1);
    if (row_causes_[*row] < 0) row_causes_[*row] = cause;
  } else {
    refused_whole_ = true;
  }

  if (violations_.size() == kMaxDescribed) return;
  std::string printable = Printable(column);
  // A wrong name is usually wrong in every row, and saying so once leaves room for other problems.
  const bool is_about_a_name = reason <= Violation::kRepeatedColumn;
  if (is_about_a_name && IsDescribed(reason, printable)) return;
  violations_.push_back({reason, std::move(printable), row, describe()});
}

absl::Status Findings::Refusal(absl::FunctionRef<std::string(size_t)> name_row, size_t most) const {
  if (!refused()) return absl::OkStatus();
  size_t total = 0;
  for (const Cause& cause : causes_) total += cause.count;
  const size_t listed = std::min(most, violations_.size());

  std::string message = total == 1 ? "" : absl::StrCat(total, " problems:");
  for (const Violation& violation : violations().first(listed)) {
    std::string place = violation.row ? name_row(*violation.row) : "";
    if (!violation.column.empty()) {
      absl::StrAppend(&place, place.empty() ? "" : ", ", "column '", violation.column, "'");
    }
    absl::StrAppend(&message, total == 1 ? "" : "\n  ", place, place.empty() ? "" : ": ",
                    violation.description);
  }
  if (listed < total) absl::StrAppend(&message, "\n  and ", total - listed, " more");
  return InputError(message);
}

}  // namespace tabserve
