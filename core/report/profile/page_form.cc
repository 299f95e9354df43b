#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "tabserve/base/text.h"
#include "tabserve/report/html/page.h"
#include "tabserve/report/html/plot.h"
#include "tabserve/report/html/widgets.h"
#include "tabserve/report/profile/forms.h"

namespace tabserve {
namespace {

using html::Card;

html::Html CountBars(std::span<const ValueCount> counts, size_t all) {
  std::vector<html::Bar> bars;
  for (const auto& [value, rows] : counts)
    bars.push_back({value, static_cast<double>(rows), CountAndShare(rows, all)});
  return html::Bars(bars);
}

html::Html Headline(const TableProfile& profile) {
  size_t missing = 0;
  std::map<ColumnType, size_t> by_type;
  for (const ColumnProfile& column : profile.columns) {
    missing += column.missing;
    ++by_type[column.type];
  }
  std::string types;
  for (const auto& [type, count] : by_type)
    absl::StrAppend(&types, types.empty() ? "" : ", ", count, " ", ColumnTypeName(type));
  const auto complete = profile.rows_by_missing.find(0);
  const html::Tile tiles[] = {
      {"Rows", absl::StrCat(profile.rows)},
      {"Columns", absl::StrCat(profile.columns.size()), {types}},
      {"Missing cells", CountAndShare(missing, profile.rows * profile.columns.size())},
      {"Complete rows",
       CountAndShare(complete == profile.rows_by_missing.end() ? 0 : complete->second,
                     profile.rows)}};
  return html::Tiles(tiles);
}

Card ColumnCard(const TableProfile& profile, const ColumnProfile& column) {
  constexpr size_t kMostBars = 6;
  const double share = static_cast<double>(column.missing) / static_cast<double>(profile.rows);
  const std::string gaps = share > 0 ? absl::StrCat(", ", Percent(share), " missing") : "";
  Card card{column.name,
            absl::StrCat(ColumnTypeName(column.type), ", ", column.distinct, " distinct", gaps),
            {},
            Card::kSmall};
  if (const auto& found = column.distribution) {
    card.body = html::Histogram(found->histogram, CellText(column, found->min).substr(0, 16),
                                CellText(column, found->max).substr(0, 16));
    TextRows facts = {{"median", CellText(column, found->median)}};
    if (column.type == ColumnType::kNumber) {
      facts.push_back({"mean", BriefNumber(found->mean)});
      facts.push_back({"std", BriefNumber(found->deviation)});
    }
    card.body += html::Facts(facts);
  } else {
    card.body =
        CountBars(std::span(column.commonest).first(std::min(column.commonest.size(), kMostBars)),
                  profile.rows);
  }
  return card;
}

std::vector<Card> ColumnCards(const TableProfile& profile) {
  constexpr size_t kMostCards = 300;
  std::vector<Card> cards;
  TextRows rest = {{"column", "type", "missing", "distinct"}};
  for (const ColumnProfile& column : profile.columns) {
    if (cards.size() < kMostCards) {
      cards.push_back(ColumnCard(profile, column));
    } else {
      rest.push_back({column.name, std::string(ColumnTypeName(column.type)),
                      CountAndShare(column.missing, profile.rows), absl::StrCat(column.distinct)});
    }
  }
  if (rest.size() > 1)
    cards.push_back({"The other columns", "",
                     html::Folded(Counted(rest.size() - 1, "column"), html::TableOf(rest, 2)),
                     Card::kFull});
  return cards;
}

void AddPairs(const TableProfile& profile, bool with_target, std::vector<Card>& cards) {
  const TextRows pairs = StrongestPairs(profile, with_target);
  if (pairs.size() < 2) return;
  cards.push_back({with_target ? "Correlations with the target" : "Strongest correlations", "",
                   html::TableOf(pairs, 2)});
}

std::vector<Card> TargetCards(const TableProfile& profile) {
  if (!profile.target) return {};
  const ColumnProfile& column = profile.columns[profile.target->column];
  std::vector<Card> cards = {ColumnCard(profile, column)};
  if (!profile.target->classes.empty()) {
    cards[0] = {"Class balance", column.name,
                CountBars(ClassBalance(profile, 20), profile.rows - column.missing)};
  }
  AddPairs(profile, /*with_target=*/true, cards);
  return cards;
}

std::vector<Card> MissingCards(const TableProfile& profile) {
  constexpr size_t kMostBars = 20;
  std::vector<ValueCount> gaps;
  for (const ColumnProfile& column : profile.columns) {
    if (column.missing > 0) gaps.push_back({column.name, column.missing});
  }
  if (gaps.empty()) return {};
  std::ranges::stable_sort(gaps, std::greater(), &ValueCount::rows);
  const std::string caption =
      absl::StrCat(Counted(gaps.size(), "column has", "columns have"), " gaps",
                   gaps.size() > kMostBars ? "; these have the most." : ".");
  gaps.resize(std::min(gaps.size(), kMostBars));
  return {{"By column", caption, CountBars(gaps, profile.rows)},
          {"By row", "How many rows lack that many cells.",
           CountBars(RowsByMissing(profile), profile.rows)}};
}

Card HeatMapCard(const Correlations& correlations, double Correlation::* method, std::string title,
                 absl::string_view meaning) {
  html::HeatMap map{correlations.names};
  for (const Correlation& cell : correlations.cells) {
    map.shades.push_back(cell.*method);
    if (map.names.size() <= html::kMostWithFigures)
      map.figures.push_back(IsMissing(cell.*method) ? "" : absl::StrFormat("%.2f", cell.*method));
  }
  return {std::move(title),
          absl::StrCat(meaning, " Blue is positive and orange negative; ordered by clustering."),
          html::Draw(map), map.names.size() > 8 ? Card::kFull : Card::kHalf};
}

std::vector<Card> CorrelationCards(const TableProfile& profile) {
  const Correlations& all = profile.correlations;
  if (all.names.empty()) return {};
  std::vector<Card> cards;
  AddPairs(profile, /*with_target=*/false, cards);
  cards.push_back(HeatMapCard(all, &Correlation::pearson, "Pearson", "How near to a line."));
  cards.push_back(HeatMapCard(all, &Correlation::spearman, "Spearman", "The same, on ranks."));
  cards.push_back(
      HeatMapCard(all, &Correlation::kendall, "Kendall", "How often two rows agree in order."));
  return cards;
}

}  // namespace

std::string ProfilePage(const TableProfile& profile) {
  std::vector<Card> notes;
  if (!profile.notes.empty()) notes.push_back({"Limits", "", html::Bullets(profile.notes)});
  return html::PageText({.title = std::filesystem::path(profile.path).filename(),
                         .subtitle = ShapeText(profile),
                         .lead = Headline(profile),
                         .sections = {{"Notes", std::move(notes)},
                                      {"Target", TargetCards(profile)},
                                      {"Missing values", MissingCards(profile)},
                                      {"Columns", ColumnCards(profile)},
                                      {"Correlations", CorrelationCards(profile)}}});
}

}  // namespace tabserve
