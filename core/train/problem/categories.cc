#include "tabserve/train/problem/categories.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/vocabulary.h"

namespace tabserve {
namespace {

struct Spelling {
  absl::string_view text;
  size_t count;
  // The position in the dictionary, or -1 for a declared category.
  Code code;
};

bool IsBoolean(const Spelling& spelling) {
  return absl::EqualsIgnoreCase(spelling.text, "true") ||
         absl::EqualsIgnoreCase(spelling.text, "false");
}

// "007" is not the number 7, and a double would merge ids of more than 15 digits.
bool IsPlainNumber(const Spelling& spelling) {
  const absl::string_view text = spelling.text;
  const bool has_leading_zero = text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1]);
  return !has_leading_zero && std::ranges::count_if(text, absl::ascii_isdigit) <= 15 &&
         text.find_first_of("+eE") == absl::string_view::npos && ParseNumber(text).has_value();
}

CategoryKind KindOf(std::span<const Spelling> spellings) {
  if (spellings.empty()) return CategoryKind::kTexts;
  if (std::ranges::all_of(spellings, IsBoolean)) return CategoryKind::kBooleans;
  return std::ranges::all_of(spellings, IsPlainNumber) ? CategoryKind::kNumbers
                                                       : CategoryKind::kTexts;
}

std::vector<Code> SortedOrder(const std::vector<std::string>& values, CategoryKind kind) {
  std::vector<Code> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  if (kind == CategoryKind::kNumbers) {
    std::vector<double> numbers;
    for (const std::string& value : values) numbers.push_back(*ParseNumber(value));
    std::ranges::sort(order, {}, [&](Code code) { return numbers[code]; });
  } else {
    std::ranges::sort(order, {}, [&](Code code) -> const std::string& { return values[code]; });
  }
  return order;
}

}  // namespace

std::vector<size_t> CountCodes(const Table::Column& column, std::span<const RowIndex> rows) {
  std::vector<size_t> counts(column.dictionary.size());
  for (const RowIndex row : rows) {
    if (const Code code = column.codes[row]; code >= 0) ++counts[code];
  }
  return counts;
}

std::vector<size_t> CountCodes(const Table::Column& column) {
  std::vector<size_t> counts(column.dictionary.size());
  for (const Code code : column.codes) {
    if (code >= 0) ++counts[code];
  }
  return counts;
}

CodedCategories MergeSpellings(const Table::Column& column, std::span<const size_t> counts,
                               bool case_sensitive, std::span<const std::string> declared) {
  std::vector<Spelling> spellings;
  for (Code code = 0; code < counts.size(); ++code) {
    if (counts[code] > 0) spellings.push_back({column.dictionary[code], counts[code], code});
  }
  for (const std::string& text : declared) spellings.push_back({text, 0, -1});
  const CategoryKind kind = KindOf(spellings);

  // The commonest spelling names its category, the first by code point on a tie.
  absl::flat_hash_map<std::string, Code> group_of_key;
  std::vector<Code> groups;
  std::vector<Spelling> leaders;
  for (const Spelling& spelling : spellings) {
    const auto [entry, is_new] =
        group_of_key.emplace(SpellingKey(spelling.text, kind, case_sensitive), leaders.size());
    if (is_new) leaders.push_back(spelling);
    Spelling& leader = leaders[entry->second];
    if (std::tie(spelling.count, leader.text) > std::tie(leader.count, spelling.text))
      leader = spelling;
    groups.push_back(entry->second);
  }
  std::vector<std::string> values;
  for (const Spelling& leader : leaders) {
    values.push_back(kind == CategoryKind::kTexts ? NormalizeText(leader.text)
                                                  : SpellingKey(leader.text, kind, case_sensitive));
  }

  CodedCategories result{.codes = std::vector<Code>(counts.size(), kUnknownCode)};
  result.categories.set_kind(static_cast<fitted::Categories::Kind>(kind));
  result.categories.set_case_sensitive(case_sensitive);
  std::vector<Code> position(values.size());
  for (const Code group : SortedOrder(values, kind)) {
    position[group] = result.categories.values_size();
    result.categories.add_values(values[group]);
  }
  for (size_t i = 0; i < spellings.size() && spellings[i].code >= 0; ++i) {
    result.codes[spellings[i].code] = position[groups[i]];
    if (kind == CategoryKind::kTexts && spellings[i].code != leaders[groups[i]].code) {
      result.merges.push_back(
          absl::StrCat(Quote(spellings[i].text), " as ", Quote(values[groups[i]])));
    }
  }
  return result;
}

std::vector<double> DistinctNumbers(std::span<const double> numbers) {
  absl::flat_hash_set<double> seen;
  for (const double number : numbers) {
    // Adding 0 turns -0 into 0.
    if (!IsMissing(number)) seen.insert(number + 0.0);
  }
  std::vector<double> distinct(seen.begin(), seen.end());
  std::ranges::sort(distinct);
  return distinct;
}

}  // namespace tabserve
