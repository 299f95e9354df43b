// What each type of column makes of each type of value.
#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/batch.h"
#include "tabserve/runtime/contract/datetime.h"

namespace tabserve {
namespace {

absl::string_view Expected(const Contract::Column& column) {
  if (column.type == ColumnType::kNumber) return "a number";
  if (column.type == ColumnType::kText) return "text";
  if (column.type == ColumnType::kDatetime)
    return "a datetime as text, such as 2024-05-31T14:30:00Z";
  if (column.categories.kind() == CategoryKind::kBooleans) return "true or false";
  if (column.categories.kind() == CategoryKind::kNumbers) return "a category as a number or text";
  return "a category as text";
}

std::string DescribeUnknown(absl::string_view text, std::span<const std::string> known) {
  constexpr size_t kMostSearched = 1000;
  std::string hint = known.size() <= kMostSearched ? DidYouMean(text, known) : "";
  if (hint.empty()) hint = absl::StrCat(" It knows ", QuoteList(known, 4), ".");
  return absl::StrCat("the category ", Quote(text), " is unknown, and the pipeline refuses those.",
                      hint);
}

}  // namespace

void Batch::SetNull(int column, size_t row) {
  if (rules(column).type == ColumnType::kCategory) {
    mutable_cells<Code>(column)[row] = kMissingCode;
  } else if (rules(column).type == ColumnType::kText) {
    mutable_cells<absl::string_view>(column)[row] = {};
  } else {
    mutable_cells<double>(column)[row] = kMissingNumber;
  }
}

void Batch::SetPlaceholder(int column, size_t row) {
  const Contract::Column& rule = rules(column);
  if (rule.type == ColumnType::kCategory) {
    mutable_cells<Code>(column)[row] = rule.categories.values()->empty() ? kUnknownCode : 0;
  } else if (rule.type == ColumnType::kText) {
    mutable_cells<absl::string_view>(column)[row] = "?";
  } else {
    mutable_cells<double>(column)[row] = rule.max;
  }
}

void Batch::SetNumber(int column, size_t row, double value) {
  const Contract::Column& rule = rules(column);
  if (rule.type == ColumnType::kNumber) {
    mutable_cells<double>(column)[row] = value;
  } else if (IsMissing(value)) {
    SetNull(column, row);
  } else if (rule.type != ColumnType::kCategory ||
             rule.categories.kind() != CategoryKind::kNumbers) {
    RefuseType(column, row, [&] { return "the number " + FormatNumber(value); });
  } else if (std::isinf(value)) {
    RefuseInfinity(column, row, value);
  } else if (const Code code = rule.categories.FindNumber(value); code != kUnknownCode) {
    mutable_cells<Code>(column)[row] = code;
  } else {
    SetText(column, row, FormatNumber(value));
  }
}

void Batch::SetBoolean(int column, size_t row, bool value) {
  const Contract::Column& rule = rules(column);
  const absl::string_view word = value ? "true" : "false";
  if (rule.type == ColumnType::kCategory && rule.categories.kind() == CategoryKind::kBooleans) {
    SetText(column, row, word);
  } else {
    RefuseType(column, row, [&] { return absl::StrCat("the boolean ", word); });
  }
}

void Batch::SetText(int column, size_t row, absl::string_view value) {
  const ColumnType type = rules(column).type;
  if (type == ColumnType::kCategory) {
    PutCategory(column, row, ReadCategory(column, value), value);
  } else if (type == ColumnType::kDatetime) {
    PutDatetime(column, row, ReadDatetime(column, value), value);
  } else if (IsNullSpelling(value)) {
    SetNull(column, row);
  } else if (type == ColumnType::kText) {
    mutable_cells<absl::string_view>(column)[row] = value;
  } else {
    RefuseType(column, row, [&] { return "the text " + Quote(value); });
  }
}

void Batch::SetDatetime(int column, size_t row, double seconds) {
  if (rules(column).type == ColumnType::kDatetime) {
    mutable_cells<double>(column)[row] = seconds;
  } else if (IsMissing(seconds)) {
    SetNull(column, row);
  } else {
    SetWrongType(column, row, "a datetime");
  }
}

void Batch::SetWrongType(int column, size_t row, absl::string_view found) {
  RefuseType(column, row, [&] { return std::string(found); });
}

void Batch::SetCoded(int column, std::span<const absl::string_view> dictionary,
                     std::span<const Code> codes) {
  if (rules(column).type == ColumnType::kCategory) {
    constexpr Code kUnread = kUnknownCode - 1;
    dictionary_codes_.assign(dictionary.size(), kUnread);
    Code* out = mutable_cells<Code>(column);
    for (size_t row = 0, rows = rows_; row < rows; ++row) {
      const Code entry = codes[row];
      out[row] = IsMissing(entry) ? kMissingCode : dictionary_codes_[entry];
      if (out[row] >= kMissingCode) [[likely]]
        continue;
      if (out[row] == kUnread) dictionary_codes_[entry] = ReadCategory(column, dictionary[entry]);
      PutCategory(column, row, dictionary_codes_[entry], dictionary[entry]);
    }
    return;
  }
  absl::flat_hash_map<Code, std::optional<double>> datetimes;
  for (size_t row = 0; row < rows_; ++row) {
    const Code entry = codes[row];
    if (IsMissing(entry)) {
      SetNull(column, row);
    } else if (rules(column).type == ColumnType::kDatetime) {
      const auto [known, is_new] = datetimes.try_emplace(entry);
      if (is_new) known->second = ReadDatetime(column, dictionary[entry]);
      PutDatetime(column, row, known->second, dictionary[entry]);
    } else {
      SetText(column, row, dictionary[entry]);
    }
  }
}

bool Batch::IsNullSpelling(absl::string_view text) const {
  return std::ranges::find(options_.null_spellings, text) != options_.null_spellings.end();
}

bool Batch::StandsForNull(int column, absl::string_view text) const {
  const std::vector<std::string>& markers = rules(column).missing_markers;
  const absl::string_view trimmed = TrimSpaces(text);
  return trimmed.empty() || IsNullSpelling(text) ||
         std::find(markers.begin(), markers.end(), trimmed) != markers.end();
}

Code Batch::ReadCategory(int column, absl::string_view text) const {
  const Vocabulary& categories = rules(column).categories;
  if (const Code code = categories.FindExact(text); code != kUnknownCode) return code;
  return StandsForNull(column, text) ? kMissingCode : categories.FindText(text);
}

std::optional<double> Batch::ReadDatetime(int column, absl::string_view text) const {
  if (StandsForNull(column, text)) return kMissingNumber;
  return ParseDatetime(TrimSpaces(text), rules(column).datetime_format);
}

void Batch::PutCategory(int column, size_t row, Code code, absl::string_view text) {
  mutable_cells<Code>(column)[row] = code;
  if (code != kUnknownCode) return;
  const Contract::Column& rule = rules(column);
  if (!rule.takes_unknown) {
    findings_.Refuse(Violation::kUnknownCategory, rule.name, row,
                     [&] { return DescribeUnknown(text, *rule.categories.values()); });
    SetPlaceholder(column, row);
  } else if (unknown_values_.size() < options_.unknown_values_kept) {
    unknown_values_.push_back({column, row, Printable(text)});
  }
}

void Batch::PutDatetime(int column, size_t row, std::optional<double> seconds,
                        absl::string_view text) {
  if (seconds) {
    mutable_cells<double>(column)[row] = *seconds;
  } else {
    RefuseType(column, row, [&] { return "the text " + Quote(text); });
  }
}

void Batch::RefuseType(int column, size_t row, absl::FunctionRef<std::string()> found) {
  findings_.Refuse(Violation::kWrongType, rules(column).name, row, [&] {
    return absl::StrCat("expected ", Expected(rules(column)), ", but found ", found(), ".");
  });
  SetPlaceholder(column, row);
}

void Batch::RefuseInfinity(int column, size_t row, double value) {
  findings_.Refuse(Violation::kNotFinite, rules(column).name, row, [&] {
    return absl::StrCat("found ", value < 0 ? "-" : "",
                        "infinity. Give a finite number or a null.");
  });
  SetPlaceholder(column, row);
}

}  // namespace tabserve
