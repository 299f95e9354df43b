#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "tabserve/base/text.h"
#include "tabserve/report/profile/forms.h"
#include "tabserve/runtime/contract/datetime.h"

namespace tabserve {
namespace {

constexpr size_t kLongestName = 48;

std::string Sparkline(std::span<const size_t> counts) {
  constexpr const char* kHeights[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const size_t tallest = std::ranges::max(counts);
  std::string line;
  for (const size_t count : counts) line += kHeights[(8 * count + tallest - 1) / tallest];
  return line;
}

std::string Titled(const std::string& title, const TextRows& rows, size_t text_columns = 1) {
  return rows.size() < 2 ? "" : absl::StrCat("\n", title, "\n", TableText(rows, text_columns));
}

std::string ColumnTables(const TableProfile& profile) {
  TextRows all = {{"column", "type", "missing", "distinct"}};
  TextRows numbers = {{"column", "histogram", "mean", "std", "min", "median", "max"}};
  TextRows categories = {{"column", "commonest values"}};
  for (const ColumnProfile& column : profile.columns) {
    const std::string name = Printable(column.name, kLongestName);
    all.push_back({name, std::string(ColumnTypeName(column.type)),
                   CountAndShare(column.missing, profile.rows), absl::StrCat(column.distinct)});
    if (const auto& found = column.distribution) {
      const bool is_date = column.type == ColumnType::kDatetime;
      numbers.push_back({name, Sparkline(found->histogram), is_date ? "" : BriefNumber(found->mean),
                         is_date ? "" : BriefNumber(found->deviation), CellText(column, found->min),
                         CellText(column, found->median), CellText(column, found->max)});
    }
    std::string values;
    for (size_t i = 0; i < std::min<size_t>(column.commonest.size(), 3); ++i) {
      absl::StrAppend(&values, i > 0 ? ", " : "", Printable(column.commonest[i].value, 24), " ",
                      CountAndShare(column.commonest[i].rows, profile.rows));
    }
    if (!values.empty()) categories.push_back({name, values});
  }
  return Titled("Columns", all, 2) + Titled("Numbers and dates", numbers, 2) +
         Titled("Categories", categories, 2);
}

TextRows CountRows(std::string label, std::span<const ValueCount> counts) {
  size_t all = 0;
  for (const ValueCount& count : counts) all += count.rows;
  TextRows rows = {{std::move(label), "rows"}};
  for (const auto& [value, count] : counts) rows.push_back({value, CountAndShare(count, all)});
  return rows;
}

std::string TargetText(const TableProfile& profile) {
  if (!profile.target) return "";
  const std::string title = "Target " + Quote(profile.columns[profile.target->column].name);
  if (profile.target->classes.empty()) return absl::StrCat("\n", title, ": regression\n");
  return Titled(title + ": class balance", CountRows("class", ClassBalance(profile, 30)));
}

std::string HeatMapText(const Correlations& correlations) {
  constexpr size_t kMostColumns = 36;
  constexpr const char* kShades[] = {"  ", "░░", "▒▒", "▓▓", "██"};
  const size_t count = correlations.names.size();
  if (count > kMostColumns) return "\nFor a heat map of this many columns, use --html FILE.\n";
  // The cells are not put through the table, which would cut them short.
  size_t width = 0;
  for (const std::string& name : correlations.names)
    width = std::max(width, DisplayWidth(Printable(name, 24)));
  std::string text;
  for (size_t a = 0; a < count; ++a) {
    const std::string name = Printable(correlations.names[a], 24);
    absl::StrAppend(&text, name, std::string(width - DisplayWidth(name), ' '), " |");
    for (size_t b = 0; b < count; ++b) {
      const double size = std::abs(correlations.at(a, b).spearman);
      text += kShades[IsMissing(size) ? 0 : std::min(static_cast<int>(5 * size), 4)];
    }
    text += "|\n";
  }
  if (text.empty()) return "";
  return "\nSpearman, either sign, ordered by clustering (░ 0.2, ▒ 0.4, ▓ 0.6, █ 0.8 or more)\n" +
         text;
}

std::string Fixed(double value) {
  return IsMissing(value) ? "undefined" : absl::StrFormat("%.3f", value);
}

}  // namespace

std::string ProfileText(const TableProfile& profile) {
  std::string text = absl::StrCat(
      Printable(profile.path, 200), ": ", Printable(ShapeText(profile), 2000), "\n",
      ColumnTables(profile),
      Titled("Missing cells by row", CountRows("missing cells", RowsByMissing(profile))),
      TargetText(profile),
      Titled("Correlations with the target", StrongestPairs(profile, /*with_target=*/true), 2),
      Titled("Strongest correlations", StrongestPairs(profile, /*with_target=*/false), 2),
      HeatMapText(profile.correlations));
  for (const std::string& note : profile.notes) absl::StrAppend(&text, "\n", note, "\n");
  return text;
}

std::string ShapeText(const TableProfile& profile) {
  std::string text =
      absl::StrCat(Counted(profile.rows, "row"), ", ", Counted(profile.columns.size(), "column"));
  for (const std::string& fact : profile.dialect) absl::StrAppend(&text, "; ", fact);
  return text;
}

std::string CellText(const ColumnProfile& column, double value) {
  return column.type == ColumnType::kDatetime ? FormatDatetime(value) : BriefNumber(value);
}

std::string CountAndShare(size_t count, size_t all) {
  if (count == 0) return "0";
  return absl::StrCat(count, " (", Percent(static_cast<double>(count) / static_cast<double>(all)),
                      ")");
}

std::vector<ValueCount> ClassBalance(const TableProfile& profile, size_t most) {
  std::vector<ValueCount> classes = profile.target->classes;
  if (classes.size() <= most) return classes;
  ValueCount others{absl::StrCat("the other ", classes.size() - most + 1), 0};
  for (; classes.size() >= most; classes.pop_back()) others.rows += classes.back().rows;
  classes.push_back(others);
  return classes;
}

std::vector<ValueCount> RowsByMissing(const TableProfile& profile) {
  constexpr size_t kMostListed = 12;
  std::vector<ValueCount> counts;
  size_t first_of_last = 0;
  for (const auto& [missing, rows] : profile.rows_by_missing) {
    if (counts.size() < kMostListed) {
      counts.push_back({absl::StrCat(missing), rows});
      first_of_last = missing;
    } else {
      counts.back() = {absl::StrCat(first_of_last, " to ", missing), counts.back().rows + rows};
    }
  }
  return counts;
}

TextRows StrongestPairs(const TableProfile& profile, bool with_target) {
  constexpr size_t kMostListed = 10;
  const Correlations& correlations = profile.correlations;
  const std::vector<std::string>& names = correlations.names;
  const auto is_target = [&](size_t i) {
    return profile.target && names[i] == profile.columns[profile.target->column].name;
  };
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t a = 0; a < names.size(); ++a) {
    for (size_t b = 0; b < names.size(); ++b) {
      const bool is_wanted = !is_target(b) && (with_target ? is_target(a) : a < b && !is_target(a));
      if (is_wanted && !IsMissing(correlations.at(a, b).spearman)) pairs.emplace_back(a, b);
    }
  }
  std::ranges::stable_sort(pairs, std::greater(), [&](const auto& pair) {
    return std::abs(correlations.at(pair.first, pair.second).spearman);
  });
  pairs.resize(std::min(pairs.size(), kMostListed));
  TextRows rows = {{"column", "with", "pearson", "spearman", "kendall"}};
  for (const auto& [a, b] : pairs) {
    const auto [pearson, spearman, kendall] = correlations.at(a, b);
    rows.push_back({Printable(names[b], kLongestName), Printable(names[a], kLongestName),
                    Fixed(pearson), Fixed(spearman), Fixed(kendall)});
  }
  return rows;
}

}  // namespace tabserve
