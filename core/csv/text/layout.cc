#include "tabserve/csv/text/layout.h"

#include <algorithm>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "tabserve/csv/errors.h"
#include "tabserve/csv/text/header.h"
#include "tabserve/csv/text/sample.h"
#include "tabserve/csv/text/split.h"

namespace tabserve::csv {
namespace {

absl::Status CheckIsText(absl::string_view head) {
  constexpr std::pair<absl::string_view, const char*> kSignatures[] = {
      {"PK\x03\x04", "a spreadsheet (.xlsx, .ods) or a zip archive"},
      {"\xD0\xCF\x11\xE0", "an Excel spreadsheet (.xls)"},
      {"PAR1\x15", "a Parquet file"},
      {"%PDF-", "a PDF document"},
      {"SQLite format 3", "an SQLite database"},
      {"\x28\xB5\x2F\xFD", "packed with zstd"},
      {"\xFD\x37zXZ", "packed with xz"},
      {"BZh91AY", "packed with bzip2"},
      {"<?xml", "an XML document"},
      {"<!DOCTYPE", "a web page"},
      {"<html", "a web page"},
      {"{\"", "JSON"},
      {"[{", "JSON"},
      {"{\n", "JSON"},
      {"[\n", "JSON"},
  };
  for (const auto& [signature, kind] : kSignatures) {
    if (!absl::StartsWith(head, signature)) continue;
    return InputError("the file is ", kind,
                      ", not delimited text. Save it as CSV, or gzipped CSV.");
  }
  if (absl::StrContains(head.substr(0, 4096), '\0')) {
    return InputError(
        "the file is binary, not UTF-8 text. Save it as CSV, or name its encoding with --encoding, "
        "such as UTF-16.");
  }
  return absl::OkStatus();
}

bool CanDelimit(char letter) {
  return letter == '\t' || (letter >= ' ' && letter <= '~' && letter != '"');
}

// The delimiter that the user or Excel's `sep=` line names. That line is taken off `text`.
absl::StatusOr<std::optional<char>> StatedDelimiter(absl::string_view& text,
                                                    const Options& options) {
  std::optional<char> stated;
  const absl::string_view line = text.substr(0, text.substr(0, 64).find_first_of("\r\n"));
  absl::string_view rest = absl::StripSuffix(absl::StripPrefix(line, "\""), "\"");
  if (absl::StartsWithIgnoreCase(rest, "sep=") && rest.size() > 4 && CanDelimit(rest[4]) &&
      rest.find_first_not_of(rest[4], 4) == absl::string_view::npos) {
    stated = rest[4];
    text.remove_prefix(line.size());
  }
  if (options.delimiter.empty()) return stated;
  if (options.delimiter == "tab" || options.delimiter == "\\t") return '\t';
  if (options.delimiter.size() == 1 && CanDelimit(options.delimiter[0]))
    return options.delimiter[0];
  return InputError("--delimiter is ", Quote(options.delimiter),
                    ", but must be 'tab' or one ASCII character other than a quote.");
}

size_t LineAt(absl::string_view text, size_t offset) {
  size_t line = 1;
  for (size_t i = 0; i < offset; ++i)
    line += (text[i] == '\n' || text[i] == '\r') && EndsLine(&text[i]);
  return line;
}

// The header's names, and the columns after them that most rows fill.
size_t CountColumns(std::span<const Sample::Row> rows, bool has_header) {
  size_t columns = rows[0].cells.size();
  std::vector<size_t> extents;
  for (const Sample::Row& row : rows) {
    if (row.width <= rows[0].width) extents.push_back(row.cells.size());
  }
  std::ranges::sort(extents);
  return std::max(columns, has_header ? extents[extents.size() / 2] : extents.back());
}

absl::Status CheckNames(const Layout& layout, size_t line, const Options& options) {
  absl::flat_hash_map<std::string, size_t> positions;
  for (size_t i = 0; i < layout.names.size(); ++i) {
    const std::string& name = layout.names[i];
    if (!IsUtf8(name)) return LineError(line, "the name ", Quote(name), kNotUtf8);
    if (name.size() > options.max_cell_bytes) {
      return CellError(line, name, "the name is longer than the limit of ", options.max_cell_bytes,
                       " bytes. Raise it with --max-cell-bytes.");
    }
    if (const auto [earlier, is_new] = positions.emplace(NormalizeText(name), i); !is_new) {
      return LineError(line, "the name ", Quote(name), " is repeated in the header, in columns ",
                       earlier->second + 1, " and ", i + 1,
                       ". Rename one, or pass --no-header if this line is data.");
    }
  }
  return absl::OkStatus();
}

void NameColumns(std::span<const Sample::Row> rows, bool has_header, Layout& layout) {
  if (has_header) {
    layout.names = rows[0].cells;
    // pandas gives an unnamed index this name when it reads the file and writes it again.
    const auto is_named = [](const std::string& name) {
      return !name.empty() && name != "Unnamed: 0";
    };
    const auto named = std::ranges::find_if(layout.names, is_named);
    if (named != layout.names.end()) layout.index_columns = named - layout.names.begin();
    if (layout.index_columns > 0) layout.notes.emplace_back("unnamed index column left out");
  }
  layout.names.resize(CountColumns(rows, has_header));
  for (size_t i = 0; i < layout.names.size(); ++i) {
    if (layout.names[i].empty()) layout.names[i] = absl::StrCat("column_", i + 1);
  }
}

}  // namespace

absl::StatusOr<Layout> DetectLayout(absl::string_view head, const Options& options) {
  absl::string_view text = absl::StripPrefix(head, "\xEF\xBB\xBF");
  RETURN_IF_ERROR(CheckIsText(text));
  ASSIGN_OR_RETURN(const std::optional<char> stated, StatedDelimiter(text, options));
  const size_t skipped = head.size() - text.size();
  const Sample sample = TakeSample(text, stated, options.max_columns + 1);
  if (sample.rows.empty()) {
    if (sample.ends_in_quotes) return LineError(LineAt(text, text.find('"')), kUnclosedQuote);
    if (text.find_first_not_of(" ,;\t|\"\r\n") == absl::string_view::npos) {
      return InputError("the file is empty.");
    }
    return InputError("the first row does not end within ", head.size(),
                      " bytes, which is past the limits of --max-columns and --max-cell-bytes.");
  }

  const bool has_header = !options.no_header;
  const size_t first = FindFirstTableRow(sample, has_header);
  const auto rows = std::span(sample.rows).subspan(first);
  const size_t line = LineAt(text, rows[0].begin);
  Layout layout{.delimiter = sample.delimiter, .most_cells = std::max(rows[0].width, sample.width)};
  layout.notes.push_back(sample.delimiter == '\t'
                             ? "separator tab"
                             : absl::StrCat("separator '", std::string(1, sample.delimiter), "'"));
  if (first > 0) layout.notes.push_back(absl::StrCat("table starts on line ", line));
  NameColumns(rows, has_header, layout);
  if (layout.names.size() > options.max_columns ||
      rows[0].width > options.max_columns + kMostEmptyCells) {
    return TooManyColumnsError(line, options.max_columns);
  }
  const absl::string_view first_row = text.substr(rows[0].begin, rows[0].end - rows[0].begin);
  if (has_header && !options.header) {
    if (LooksLikeData(sample, first)) {
      return LineError(line, "the file seems to have no header, since ", Quote(first_row),
                       " looks like the rows below it. Pass --no-header to name the columns "
                       "column_1, column_2 and so on, or --header if these are the names.");
    }
    if (layout.names.size() > 1) layout.header_text = std::string(first_row);
  }
  RETURN_IF_ERROR(CheckNames(layout, line, options));
  layout.body_offset = skipped + (has_header ? rows[0].end : rows[0].begin);
  layout.body_line = LineAt(head, layout.body_offset);
  return layout;
}

}  // namespace tabserve::csv
