#include "tabserve/runtime/contract/contract.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/v1/fitted/contract.pb.h"

namespace tabserve {
namespace {

std::vector<double> MissingNumbers(const fitted::Column& stored) {
  std::vector<double> numbers;
  if (stored.type() != fitted::Column::NUMBER) return numbers;
  for (const std::string& marker : stored.missing_markers()) {
    if (const std::optional<double> number = ParseNumber(marker)) numbers.push_back(*number);
  }
  return numbers;
}

// "007" is not, since no integer is written so.
bool IsInteger(absl::string_view text) {
  if (text == "0") return true;
  absl::ConsumePrefix(&text, "-");
  return !text.empty() && text[0] != '0' && std::ranges::all_of(text, absl::ascii_isdigit);
}

bool HasLongIntegers(const fitted::Categories& categories) {
  return categories.kind() == fitted::Categories::TEXTS && !categories.values().empty() &&
         std::all_of(categories.values().begin(), categories.values().end(), IsInteger);
}

absl::StatusOr<Contract::Column> CreateColumn(const fitted::Column& stored) {
  if (!fitted::Column::Type_IsValid(stored.type())) {
    return InputError("its type needs a newer tabserve");
  }
  if (!std::isfinite(stored.min()) || !std::isfinite(stored.max()) || stored.min() > stored.max()) {
    return InputError("its training range is not a range of finite numbers");
  }
  ASSIGN_OR_RETURN(Vocabulary categories, Vocabulary::Create(stored.categories()));
  return Contract::Column{
      .name = stored.name(),
      .type = static_cast<ColumnType>(stored.type()),
      .categories = std::move(categories),
      .missing_markers = {stored.missing_markers().begin(), stored.missing_markers().end()},
      .missing_numbers = MissingNumbers(stored),
      .has_long_integers = HasLongIntegers(stored.categories()),
      .datetime_format = stored.datetime_format(),
      .unit = stored.unit(),
      .has_decimal_comma = stored.has_decimal_comma(),
      .min = stored.min(),
      .max = stored.max(),
  };
}

}  // namespace

absl::StatusOr<Contract> Contract::Create(const fitted::Contract& contract) {
  Contract result;
  const auto add_name = [&](const std::string& name) {
    return result.positions_.emplace(name, result.positions_.size()).second;
  };
  for (const fitted::Column& stored : contract.columns()) {
    if (!add_name(stored.name())) {
      return InputError("the contract has the column ", Quote(stored.name()), " twice");
    }
    ASSIGN_OR_RETURN(Column column, Within("column " + Quote(stored.name()), CreateColumn(stored)));
    result.cell_offsets_.push_back(result.cell_offsets_.back() +
                                   CellBytes(FieldKindOf(column.type)));
    result.columns_.push_back(std::move(column));
    result.reported_names_.push_back(stored.name());
  }
  result.short_names_ = std::make_shared<const ShortTexts>(result.reported_names_);
  for (const std::string& name : contract.ignored_columns()) {
    if (add_name(name)) result.ignored_columns_.push_back(name);
  }
  result.ignores_extra_columns_ = contract.ignore_extra_columns();
  return result;
}

std::vector<std::string> Contract::KnownNames() const {
  std::vector<std::string> names = ignored_columns_;
  for (const Column& column : columns_) names.push_back(column.name);
  return names;
}

std::optional<int> Contract::Find(absl::string_view name) const {
  const auto found = positions_.find(name);
  if (found == positions_.end()) return std::nullopt;
  return found->second;
}

Schema Contract::Fields() const {
  Schema fields;
  fields.reserve(columns_.size());
  for (int position = 0; position < columns_.size(); ++position) {
    const Column& column = columns_[position];
    fields.push_back({
        .name = column.name,
        .kind = FieldKindOf(column.type),
        .values = column.type == ColumnType::kCategory ? column.categories.values() : nullptr,
        .category_kind = column.categories.kind(),
        .column = column.name,
        .inputs = {position},
        .nulls_from = {position},
    });
  }
  return fields;
}

int Contract::Report(const std::string& name) {
  if (const std::optional<int> column = Find(name); column && *column < columns_.size()) {
    return *column;
  }
  const auto found =
      std::find(reported_names_.begin() + std::ssize(columns_), reported_names_.end(), name);
  const auto position = static_cast<int>(found - reported_names_.begin());
  if (found == reported_names_.end()) reported_names_.push_back(name);
  return position;
}

}  // namespace tabserve
