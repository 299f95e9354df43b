#include <chrono>
#include <cmath>
#include <memory>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"

#include "tabserve/base/status.h"
#include "tabserve/runtime/derived/derived.h"

namespace tabserve {
namespace {

using Parts = fitted::DatetimeParts;
using Holidays = std::shared_ptr<const absl::flat_hash_set<int32_t>>;

struct Moment {
  std::chrono::sys_days day;
  int64_t second_of_day;

  std::chrono::year_month_day date() const { return day; }
  unsigned month() const { return unsigned{date().month()}; }
  unsigned weekday() const { return std::chrono::weekday(day).iso_encoding() - 1; }
};

template <typename Function>
Field PlanOfMoment(const Field& source, Field output, Plan& plan, Function function) {
  return plan.Map<double, double>(source, std::move(output), [function](double seconds) -> double {
    // A datetime that was read from text is well inside the years that std::chrono can hold.
    if (!(std::abs(seconds) < 9e11)) return kMissingNumber;
    auto whole = static_cast<int64_t>(seconds);
    whole -= seconds < static_cast<double>(whole);
    const std::chrono::sys_seconds time{std::chrono::seconds(whole)};
    const auto day = std::chrono::floor<std::chrono::days>(time);
    return function(Moment{day, (time - day).count()});
  });
}

absl::StatusOr<Field> PlanPart(Parts::Part part, const Field& source, const Holidays& holidays,
                               Plan& plan) {
  const std::string suffix = "_" + absl::AsciiStrToLower(Parts::Part_Name(part));
  Field output = DerivedField(source.name + suffix, FieldKind::kNumber, {&source, 1});
  output.column = source.column + suffix;
  const auto of = [&](auto function) { return PlanOfMoment(source, output, plan, function); };
  switch (part) {
    case Parts::YEAR:
      return of([](Moment at) { return int{at.date().year()}; });
    case Parts::QUARTER:
      return of([](Moment at) { return (at.month() + 2) / 3; });
    case Parts::MONTH:
      return of([](Moment at) { return at.month(); });
    case Parts::DAY:
      return of([](Moment at) { return unsigned{at.date().day()}; });
    case Parts::DAY_OF_YEAR:
      return of([](Moment at) {
        return (at.day - std::chrono::sys_days(at.date().year() / 1 / 1)).count() + 1;
      });
    case Parts::WEEKDAY:
      return of([](Moment at) { return at.weekday(); });
    case Parts::WEEKEND:
      return of([](Moment at) { return at.weekday() >= 5; });
    case Parts::HOLIDAY:
      return of([holidays](Moment at) {
        return holidays->contains(static_cast<int32_t>(at.day.time_since_epoch().count()));
      });
    case Parts::HOUR:
      return of([](Moment at) { return at.second_of_day / 3600; });
    case Parts::MINUTE:
      return of([](Moment at) { return at.second_of_day / 60 % 60; });
    default:
      return InputError("it has a part that this tabserve does not know");
  }
}

}  // namespace

absl::StatusOr<Schema> PlanDatetimeParts(const Parts& parts, const Schema& input, Plan& plan) {
  RETURN_IF_ERROR(CheckFeatureLimit(static_cast<double>(parts.fields_size()) * parts.parts_size()));
  const auto holidays = std::make_shared<const absl::flat_hash_set<int32_t>>(
      parts.holidays().begin(), parts.holidays().end());
  Schema fields = input;
  for (const int position : parts.fields()) {
    RETURN_IF_ERROR(CheckIndex("field", position, input.size()));
    RETURN_IF_ERROR(CheckKind(input[position], FieldKind::kDatetime));
    for (int i = 0; i < parts.parts_size(); ++i) {
      ASSIGN_OR_RETURN(Field field, PlanPart(parts.parts(i), input[position], holidays, plan));
      fields.push_back(std::move(field));
    }
  }
  return fields;
}

}  // namespace tabserve
