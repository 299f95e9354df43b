#include "tabserve/csv/text/sample.h"

#include <algorithm>
#include <map>

#include "tabserve/csv/text/split.h"

namespace tabserve::csv {
namespace {

// Enough lines to judge by, not counting comments and empty ones: fewer if they are long.
absl::string_view FirstLines(absl::string_view text) {
  size_t end = 0;
  for (int lines = 0; lines < (end < (32 << 10) ? 50 : 12) && end < text.size();) {
    const auto* found = std::find_if(text.begin() + end, text.end(),
                                     [](char letter) { return letter == '\n' || letter == '\r'; });
    const absl::string_view line = text.substr(end, found - text.begin() - end);
    lines += line.find_first_not_of(" ,;\t|") != absl::string_view::npos && line[0] != '#';
    end += line.size() + 1;
  }
  return text.substr(0, end);
}

struct Fit {
  size_t width = 1;
  // Higher if more rows have that width.
  size_t score = 0;
};

std::vector<size_t> RowWidths(absl::string_view text, const Splits& splits) {
  std::vector<size_t> widths;
  std::vector<size_t> comment_widths;
  size_t previous = 0;
  for (const uint32_t last : splits.row_ends) {
    const uint32_t begin = splits.cell_ends[previous] + 1;
    const size_t width = last - previous;
    previous = last;
    const absl::string_view row = text.substr(begin, splits.cell_ends[last] - begin);
    if (row.find_first_not_of(" ,;\t|") == absl::string_view::npos) continue;
    (row[0] == '#' ? comment_widths : widths).push_back(width);
  }
  return widths.empty() ? comment_widths : widths;
}

Fit FitOf(const std::vector<size_t>& widths) {
  std::map<size_t, size_t> counts;
  for (const size_t width : widths) counts[width] += width > 1;
  Fit fit;
  for (const auto& [width, count] : counts) {
    if (count > 0 && count >= fit.score) fit = {width, count};
  }
  if (fit.score == 0) return fit;
  const size_t first = std::ranges::find(widths, fit.width) - widths.begin();
  if (first == 0) return {fit.width, fit.score + 1};
  // Unless the first row has it too, a delimiter that few rows have is just part of their text.
  const bool is_usual = fit.score >= 2 && 2 * fit.score > widths.size() - first;
  return is_usual || widths[0] > 1 ? fit : Fit();
}

char DetectDelimiter(absl::string_view text, Splits& splits) {
  char best = ',';
  Fit best_fit;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    if (text.find(delimiter) == absl::string_view::npos) continue;
    Split(text, delimiter, splits);
    const Fit fit = FitOf(RowWidths(text, splits));
    // Decimal commas cut rows evenly too, into at most one cell more than the true delimiter does.
    const bool wins_tie = fit.width + (best == ',' ? 1 : 0) >= best_fit.width;
    if (fit.score > best_fit.score || (fit.score > 0 && fit.score == best_fit.score && wins_tie)) {
      best = delimiter;
      best_fit = fit;
    }
  }
  return best;
}

}  // namespace

Sample TakeSample(absl::string_view text, std::optional<char> delimiter, size_t most_cells) {
  Splits splits;
  absl::string_view lines = FirstLines(text);
  Sample sample{.delimiter = delimiter ? *delimiter : DetectDelimiter(lines, splits)};
  Split(lines, sample.delimiter, splits);
  // A long quoted cell may have used up the lines.
  if (splits.ends_in_quotes && splits.row_ends.size() < 8)
    Split(lines = text, sample.delimiter, splits);
  sample.ends_in_quotes = splits.ends_in_quotes;
  sample.width = FitOf(RowWidths(lines, splits)).width;

  constexpr size_t kMostRows = 2000;
  std::string scratch;
  size_t previous = 0;
  bool follows_empty_row = false;
  for (const uint32_t last : splits.row_ends) {
    Sample::Row row{.width = last - previous,
                    .begin = splits.cell_ends[previous] + 1u,
                    .end = splits.cell_ends[last],
                    .follows_empty_row = follows_empty_row};
    for (size_t column = 0; column < std::min(row.width, most_cells); ++column) {
      const absl::string_view cell =
          CellText(splits.Cell(text.data(), previous + 1 + column), scratch);
      if (cell.empty()) continue;
      row.cells.resize(column);
      row.cells.emplace_back(cell);
      ++row.filled;
    }
    previous = last;
    const bool is_rest_of_crlf = row.end > 0 && text[row.end - 1] == '\r' && text[row.end] == '\n';
    if (!is_rest_of_crlf) follows_empty_row = row.filled == 0;
    if (row.filled > 0) sample.rows.push_back(std::move(row));
    if (sample.rows.size() == kMostRows) break;
  }
  return sample;
}

}  // namespace tabserve::csv
