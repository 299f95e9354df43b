#include "tabserve/train/steps/categorize.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/vocabulary.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/problem/categories.h"
#include "tabserve/train/steps/settings.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {
namespace {

CategoryKind KindOfValues(const Field& field) {
  return field.kind == FieldKind::kNumber ? CategoryKind::kNumbers : field.category_kind;
}

// For a number or category field, whose spellings have been merged as far as they may be.
fitted::Categories NoCategoriesYet(const Field& field) {
  fitted::Categories categories;
  categories.set_kind(static_cast<fitted::Categories::Kind>(KindOfValues(field)));
  categories.set_case_sensitive(true);
  return categories;
}

fitted::Categories SeenTexts(std::span<const absl::string_view> cells) {
  absl::flat_hash_map<absl::string_view, size_t> count_of_text;
  for (const absl::string_view cell : cells) ++count_of_text[cell];
  Table::Column column;
  std::vector<size_t> counts;
  for (const auto& [text, count] : count_of_text) {
    if (TrimSpaces(text).empty() || !IsUtf8(text)) continue;
    column.dictionary.emplace_back(text);
    counts.push_back(count);
  }
  return MergeSpellings(column, counts, /*case_sensitive=*/false).categories;
}

fitted::Categories SeenCategories(const Dataset& data, size_t position) {
  const Field& field = data.schema[position];
  if (field.kind == FieldKind::kText) return SeenTexts(data.cells<absl::string_view>(position));
  fitted::Categories seen = NoCategoriesYet(field);
  if (field.kind == FieldKind::kNumber) {
    for (const double number : DistinctNumbers(data.cells<double>(position))) {
      seen.add_values(FormatNumber(number));
    }
  } else {
    for (const Code code : SortedSeenCodes(field, CountCodes(data, position))) {
      seen.add_values((*field.values)[code]);
    }
  }
  return seen;
}

void AddColumn(int field, fitted::Categories categories, fitted::Categorize& step) {
  fitted::Categorize::Column& column = *step.add_columns();
  column.set_field(field);
  *column.mutable_categories() = std::move(categories);
}

// Finds the values of a field in any spelling.
absl::StatusOr<Vocabulary> VocabularyOf(const Field& field) {
  fitted::Categories categories = NoCategoriesYet(field);
  categories.set_case_sensitive(false);
  if (field.values) categories.mutable_values()->Add(field.values->begin(), field.values->end());
  return Vocabulary::Create(categories);
}

// The listed values as the field spells them.
absl::StatusOr<fitted::Categories> Respelled(std::span<const std::string> listed,
                                             const Field& field) {
  fitted::Categories categories = NoCategoriesYet(field);
  ASSIGN_OR_RETURN(const Vocabulary known, VocabularyOf(field));
  absl::flat_hash_set<std::string> distinct;
  for (const std::string& text : listed) {
    if (KindOfValues(field) == CategoryKind::kNumbers && !ParseNumber(text)) {
      return InputError(Quote(text), " is listed for ", Quote(field.name),
                        ", whose values are numbers.");
    }
    const Code code = known.FindText(text);
    const std::string value =
        code >= 0 ? (*field.values)[code] : SpellingKey(text, KindOfValues(field), true);
    categories.add_values(value);
    if (!distinct.insert(value).second) {
      return InputError(Quote(text), " is listed twice for ", Quote(field.name), ".");
    }
  }
  return categories;
}

// The share of rows whose value occurs once estimates how many later rows will be unknown.
void WarnIfRarelyRepeated(const Dataset& categorized, size_t field, const FitContext& context) {
  constexpr size_t kFewestToJudge = 10;
  const CodeCounts counts = CountCodes(categorized, field);
  const size_t once = std::ranges::count(counts.by_code, 1);
  const size_t present = categorized.rows() - counts.missing;
  if (once < kFewestToJudge || 5 * once < present) return;
  context.Warn(absl::StrCat(
      Quote(categorized.schema[field].name), " is a number column that this step treats as ",
      "categories, but ", once, " of its ", present, " values occur only once, so many new rows ",
      "will be unknown. Keep numbers from the encoder with a column_transformer."));
}

}  // namespace

fitted::Categorize LearnCategories(const Dataset& data, std::span<const int> fields) {
  fitted::Categorize step;
  for (const int field : fields) AddColumn(field, SeenCategories(data, field), step);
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
  const absl::StatusOr<Vocabulary> known = VocabularyOf(field);
  return known.ok() ? known->FindText(text) : kUnknownCode;
}

absl::StatusOr<ListedValues> ListedValuesOf(const spec::CategoryLists& lists, const Schema& input) {
  ListedValues listed(input.size());
  const auto take = [&](size_t field, const spec::CategoryLists::List& list) {
    listed[field].assign(list.values().begin(), list.values().end());
    if (!list.values().empty()) return absl::OkStatus();
    return InputError("categories has an empty list for ", Quote(input[field].name), ".");
  };
  if (!lists.by_position().empty() && lists.by_position_size() != input.size()) {
    return InputError("categories has ", Counted(lists.by_position_size(), "list"),
                      ", but needs one for each of ", QuoteList(FieldNames(input)),
                      ". To list only some columns, write a map from column to list.");
  }
  for (int i = 0; i < lists.by_position_size(); ++i) RETURN_IF_ERROR(take(i, lists.by_position(i)));
  for (const auto& entry : lists.by_column()) {
    ASSIGN_OR_RETURN(const int field, FindNamedField("categories", entry.key(), input));
    RETURN_IF_ERROR(take(field, entry.value()));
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

absl::StatusOr<Categorized> CategorizeForEncoder(const Dataset& data, const ListedValues& listed,
                                                 const FitContext& context) {
  std::vector<fitted::Categories> values(data.schema.size());
  RETURN_IF_ERROR(TryParallelFor(values.size(), [&](size_t i) -> absl::Status {
    if (data.schema[i].kind == FieldKind::kIndicators) return absl::OkStatus();
    if (listed.empty() || listed[i].empty()) {
      values[i] = SeenCategories(data, i);
    } else {
      ASSIGN_OR_RETURN(values[i], Respelled(listed[i], data.schema[i]));
    }
    return absl::OkStatus();
  }));

  fitted::Categorize step;
  for (int i = 0; i < values.size(); ++i) {
    const Field& field = data.schema[i];
    if (field.kind == FieldKind::kIndicators) continue;
    if (field.kind == FieldKind::kCategory && std::ranges::equal(*field.values, values[i].values()))
      continue;
    AddColumn(i, std::move(values[i]), step);
  }
  if (step.columns().empty()) return Categorized{.data = data};
  ASSIGN_OR_RETURN(Dataset categorized, ApplyStep(step, data));
  for (size_t i = 0; i < values.size(); ++i) {
    if (data.schema[i].kind == FieldKind::kNumber) WarnIfRarelyRepeated(categorized, i, context);
  }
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
