#include "tabserve/train/steps/categorize.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/vocabulary.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/parallel.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {
namespace {

std::vector<std::string> SeenNumbers(std::span<const double> cells) {
  absl::flat_hash_set<double> distinct;
  for (const double cell : cells) {
    if (!IsMissing(cell)) distinct.insert(cell + 0.0);  // The sum turns -0 into 0.
  }
  std::vector<double> sorted(distinct.begin(), distinct.end());
  std::ranges::sort(sorted);
  std::vector<std::string> values;
  for (const double number : sorted) values.push_back(FormatNumber(number));
  return values;
}

std::vector<std::string> SeenTexts(std::span<const absl::string_view> cells) {
  absl::flat_hash_map<absl::string_view, size_t> exact_counts;
  for (const absl::string_view cell : cells) ++exact_counts[cell];
  absl::flat_hash_map<std::string, std::map<std::string, size_t>> spellings_by_key;
  for (const auto& [text, count] : exact_counts) {
    if (TrimSpaces(text).empty() || !IsUtf8(text)) continue;
    spellings_by_key[SpellingKey(text, CategoryKind::kTexts, false)][NormalizeText(text)] += count;
  }
  std::vector<std::string> values;
  for (const auto& [key, spellings] : spellings_by_key) {
    const auto count = [](const auto& spelling) { return spelling.second; };
    values.push_back(std::ranges::max_element(spellings, {}, count)->first);
  }
  std::ranges::sort(values);
  return values;
}

std::vector<std::string> SeenValues(const Dataset& data, size_t position) {
  const Field& field = data.schema[position];
  if (field.kind == FieldKind::kNumber) return SeenNumbers(data.cells<double>(position));
  if (field.kind == FieldKind::kText) return SeenTexts(data.cells<absl::string_view>(position));
  std::vector<std::string> values;
  for (const Code code : SortedSeenCodes(field, CountCodes(data, position))) {
    values.push_back((*field.values)[code]);
  }
  return values;
}

CategoryKind KindOfValues(const Field& field) {
  return field.kind == FieldKind::kNumber ? CategoryKind::kNumbers : field.category_kind;
}

fitted::Categorize::Column ColumnOf(const Schema& schema, int position,
                                    const std::vector<std::string>& values) {
  fitted::Categorize::Column column;
  column.set_field(position);
  fitted::Categories& categories = *column.mutable_categories();
  categories.set_kind(static_cast<fitted::Categories::Kind>(KindOfValues(schema[position])));
  // The spellings in a category field have been merged already, as far as they may be.
  categories.set_case_sensitive(schema[position].kind == FieldKind::kCategory);
  categories.mutable_values()->Add(values.begin(), values.end());
  return column;
}

// The listed values as the field spells them.
absl::StatusOr<std::vector<std::string>> Respelled(std::span<const std::string> listed,
                                                   const Field& field) {
  std::vector<std::string> values;
  absl::flat_hash_set<std::string> distinct;
  for (const std::string& text : listed) {
    if (KindOfValues(field) == CategoryKind::kNumbers && !ParseNumber(text)) {
      return InputError(Quote(text), " is listed for ", Quote(field.name),
                        ", whose values are numbers.");
    }
    const Code code = FindWrittenValue(field, text);
    values.push_back(code >= 0 ? (*field.values)[code]
                               : SpellingKey(text, KindOfValues(field), true));
    if (!distinct.insert(values.back()).second) {
      return InputError(Quote(text), " is listed twice for ", Quote(field.name), ".");
    }
  }
  return values;
}

}  // namespace

fitted::Categorize LearnCategories(const Dataset& data, std::span<const int> fields) {
  fitted::Categorize step;
  for (const int field : fields) {
    *step.add_columns() = ColumnOf(data.schema, field, SeenValues(data, field));
  }
  return step;
}

std::vector<Code> SortedSeenCodes(const Field& field, const CodeCounts& counts) {
  const std::vector<std::string>& values = *field.values;
  std::vector<Code> seen;
  for (Code code = 0; code < values.size(); ++code) {
    if (counts.by_code[code] > 0) seen.push_back(code);
  }
  const auto sort_by = [&](auto key) {
    if (!std::ranges::is_sorted(seen, {}, key)) std::ranges::sort(seen, {}, key);
  };
  if (field.category_kind == CategoryKind::kNumbers) {
    sort_by([&](Code code) { return ParseNumber(values[code]).value_or(0); });
  } else {
    sort_by([&](Code code) -> const std::string& { return values[code]; });
  }
  return seen;
}

Code FindWrittenValue(const Field& field, absl::string_view text) {
  if (field.values == nullptr) return kUnknownCode;
  const std::vector<std::string>& values = *field.values;
  auto found = std::find(values.begin(), values.end(), text);
  if (found == values.end()) {
    const std::string key = SpellingKey(text, field.category_kind, false);
    found = std::ranges::find(values, key, [&](const std::string& value) {
      return SpellingKey(value, field.category_kind, false);
    });
  }
  return found == values.end() ? kUnknownCode : found - values.begin();
}

absl::StatusOr<ListedValues> ListedValuesOf(const spec::CategoryLists& lists, const Schema& input) {
  ListedValues listed(input.size());
  const auto take = [&](size_t field, const spec::CategoryLists::List& list) {
    listed[field].assign(list.values().begin(), list.values().end());
    if (!list.values().empty()) return absl::OkStatus();
    return InputError("categories has an empty list for ", Quote(input[field].name), ".");
  };
  const std::vector<std::string> names = FieldNames(input);
  if (!lists.by_position().empty() && lists.by_position_size() != input.size()) {
    return InputError("categories has ", Counted(lists.by_position_size(), "list"),
                      ", but needs one for each of ", QuoteList(names),
                      ". To list only some columns, write a map from column to list.");
  }
  for (int i = 0; i < lists.by_position_size(); ++i) RETURN_IF_ERROR(take(i, lists.by_position(i)));
  for (const auto& entry : lists.by_column()) {
    const auto named = std::ranges::find(names, entry.key());
    if (named == names.end()) {
      return InputError("categories names ", Quote(entry.key()), ", but this step's columns are ",
                        QuoteList(names), ".", DidYouMean(entry.key(), names));
    }
    RETURN_IF_ERROR(take(named - names.begin(), entry.value()));
  }
  return listed;
}

void DeclareValues(const ListedValues& listed, const Schema& input, PreviewContext& context) {
  for (size_t i = 0; i < input.size(); ++i) {
    if (input[i].kind != FieldKind::kCategory || listed[i].empty()) continue;
    std::vector<std::string>& declared = context.declared_categories[input[i].column];
    declared.insert(declared.end(), listed[i].begin(), listed[i].end());
  }
}

absl::StatusOr<Categorized> CategorizeForEncoder(const Dataset& data, const ListedValues& listed) {
  std::vector<std::vector<std::string>> values(data.schema.size());
  RETURN_IF_ERROR(TryParallelFor(values.size(), [&](size_t i) -> absl::Status {
    if (data.schema[i].kind == FieldKind::kIndicators) return absl::OkStatus();
    if (listed.empty() || listed[i].empty()) {
      values[i] = SeenValues(data, i);
    } else {
      ASSIGN_OR_RETURN(values[i], Respelled(listed[i], data.schema[i]));
    }
    return absl::OkStatus();
  }));

  fitted::Categorize step;
  for (int i = 0; i < values.size(); ++i) {
    const Field& field = data.schema[i];
    if (field.kind == FieldKind::kIndicators) continue;
    if (field.kind == FieldKind::kCategory && *field.values == values[i]) continue;
    *step.add_columns() = ColumnOf(data.schema, i, values[i]);
  }
  if (step.columns().empty()) return Categorized{.data = data};
  ASSIGN_OR_RETURN(Dataset categorized, ApplyStep(step, data));
  return Categorized{{Share(std::move(step))}, std::move(categorized)};
}

absl::Status UnlistedValueError(const Dataset& before, const Dataset& categorized, size_t field) {
  const std::span<const Code> codes = categorized.cells<Code>(field);
  const size_t row = std::ranges::find(codes, kUnknownCode) - codes.begin();
  const Field& source = before.schema[field];
  std::string found = "a value";
  if (source.kind == FieldKind::kNumber) {
    found = FormatNumber(before.cells<double>(field)[row]);
  } else if (const Code code = before.cells<Code>(field)[row]; code >= 0) {
    found = Quote((*source.values)[code]);
  }
  return InputError("a training row has ", found, " in ", Quote(source.name),
                    ", which is not among the listed values. List it, or change handle_unknown.");
}

}  // namespace tabserve
