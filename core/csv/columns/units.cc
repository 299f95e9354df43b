#include "tabserve/csv/columns/units.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tabserve/csv/errors.h"

namespace tabserve::csv {
namespace {

absl::string_view Canonical(absl::string_view unit) {
  constexpr std::pair<absl::string_view, absl::string_view> kSynonyms[] = {
      {"％", "%"}, {"US$", "$"}, {"USD", "$"}, {"EUR", "€"}, {"GBP", "£"}, {"￥", "¥"}};
  for (const auto& [synonym, sign] : kSynonyms) {
    if (unit == synonym) return sign;
  }
  return unit;
}

std::string Described(absl::string_view unit) {
  return unit.empty() ? "no sign" : absl::StrCat("the sign ", Quote(unit));
}

// Both are false for a gap.
bool IsNotZero(double number) { return std::abs(number) > 0; }
bool IsMoreThanOne(double number) { return std::abs(number) > 1; }

bool IsFraction(double number) { return IsNotZero(number) && std::abs(number) < 1; }

}  // namespace

bool IsPercent(absl::string_view unit) { return Canonical(unit) == "%"; }

absl::Status UnitCheck::Check(const Table::Column& block,
                              const std::optional<TrainedNumbers>& trained, const Table& lines) {
  const auto refuse_first = [&](bool (*is_suspect)(double), const auto&... pieces) {
    const auto found = std::ranges::find_if(block.numbers, is_suspect);
    if (found == block.numbers.end()) return absl::OkStatus();
    return CellError(lines.LineOf(found - block.numbers.begin()), block.name, FormatNumber(*found),
                     " has ", Described(block.unit), ", but ", pieces...);
  };
  if (std::ranges::none_of(block.numbers, IsNotZero)) return absl::OkStatus();
  if (unit_ && *unit_ != block.unit) {
    return refuse_first(IsNotZero, "the rows above have ", Described(*unit_),
                        ". Use one currency or percent sign throughout.");
  }
  unit_ = block.unit;
  if (!trained || Canonical(trained->unit) == Canonical(block.unit)) return absl::OkStatus();

  if (!trained->unit.empty() && !block.unit.empty()) {
    return refuse_first(IsNotZero, "the training rows had ", Described(trained->unit),
                        ". Convert the column to their unit.");
  }
  // With a sign on one side only, the other side is on the same scale unless it holds fractions.
  if (IsPercent(block.unit) && trained->largest <= 1) {
    return refuse_first(IsMoreThanOne,
                        "the training rows had none and were at most 1, so they may be fractions. "
                        "Write the column as they did: 0.12 for 12%, if they are.");
  }
  if (!IsPercent(trained->unit) || trained->largest <= 1) return absl::OkStatus();
  has_seen_more_than_one_ |= std::ranges::any_of(block.numbers, IsMoreThanOne);
  if (has_seen_more_than_one_) return absl::OkStatus();
  return refuse_first(IsFraction,
                      "the training rows were percentages, and 0.12 may mean 12% or 0.12%. Write "
                      "the column with percent signs.");
}

}  // namespace tabserve::csv
