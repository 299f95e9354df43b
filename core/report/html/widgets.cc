#include "tabserve/report/html/widgets.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

#include "tabserve/base/text.h"

namespace tabserve::html {
namespace {

constexpr char kTable[] = R"(<div class="scroll"><table class="{{kind}}">
{{#rows}}
<tr>{{#cells}}<{{tag}}{{#align}} class="{{align}}"{{/align}}>{{text}}</{{tag}}>{{/cells}}</tr>
{{/rows}}
</table></div>)";

constexpr char kTiles[] = R"(<div class="tiles">
{{#tiles}}
<div class="tile">{{label}}<b>{{figure}}</b>{{#details}}<span>{{text}}</span>{{/details}}</div>
{{/tiles}}
</div>)";

constexpr char kBars[] = R"(<div class="bars">
{{#bars}}
<span class="name" title="{{name}}">{{name}}</span>
<svg class="{{color}}" aria-hidden="true"><rect x="{{x}}%" width="{{width}}%" height="14" rx="2"/>
{{#whisker}}<line x1="{{from}}%" x2="{{to}}%" y1="7" y2="7"/>{{/whisker}}</svg>
<span class="figure">{{figure}}</span>
{{/bars}}
</div>)";

constexpr char kHistogram[] = R"(<svg class="c0" viewBox="0 0 230 92" role="img">
<title>Histogram from {{low}} to {{high}}</title><path class="area" d="{{path}}"/>
<path class="grid" d="M0 74.5H230"/>
<text y="89">{{low}}</text><text x="230" y="89" text-anchor="end">{{high}}</text></svg>)";

Html RenderTable(const TextRows& rows, size_t text_columns, bool has_header) {
  constexpr size_t kLongestCell = 400;
  View view;
  view.Set("kind", has_header ? "figures" : "facts");
  for (size_t row = 0; row < rows.size(); ++row) {
    View& line = view.Add("rows").Set("tag", has_header && row == 0 ? "th" : "td");
    for (size_t column = 0; column < rows[row].size(); ++column) {
      line.Add("cells")
          .Set("text", Printable(rows[row][column], kLongestCell))
          .Set("align", column < text_columns ? "text" : "");
    }
  }
  return Render(kTable, view);
}

}  // namespace

Html TableOf(const TextRows& rows, size_t text_columns) {
  return RenderTable(rows, text_columns, /*has_header=*/true);
}

Html Facts(const TextRows& rows) { return RenderTable(rows, 2, /*has_header=*/false); }

Html Bullets(std::span<const std::string> sentences) {
  View view;
  for (const std::string& sentence : sentences) view.Add("items").Set("text", sentence);
  return Render("<ul>{{#items}}<li>{{text}}</li>{{/items}}</ul>", view);
}

Html Warnings(std::span<const std::string> sentences) {
  if (sentences.empty()) return {};
  return Render(
      R"(<div class="warnings"><h3>{{count}}</h3>{{{list}}}</div>)",
      View().Set("count", Counted(sentences.size(), "warning")).Set("list", Bullets(sentences)));
}

Html Listing(absl::string_view text) {
  View view;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty()))
    view.Add("lines").Set("text", line);
  return Render("<pre>{{#lines}}{{text}}\n{{/lines}}</pre>", view);
}

Html Folded(const std::string& label, const Html& body) {
  return Render("<details><summary>{{label}}</summary>{{{body}}}</details>",
                View().Set("label", label).Set("body", body));
}

Html Tiles(std::span<const Tile> tiles) {
  View view;
  for (const Tile& tile : tiles) {
    View& item = view.Add("tiles").Set("label", tile.label).Set("figure", tile.figure);
    for (const std::string& detail : tile.details) item.Add("details").Set("text", detail);
  }
  return Render(kTiles, view);
}

Html Bars(std::span<const Bar> bars, double reach) {
  double low = 0;
  for (const Bar& bar : bars) {
    low = std::min(low, bar.value - bar.spread);
    reach = std::max(reach, bar.value + bar.spread);
  }
  const auto percent = [&](double value) {
    return reach > low ? 100 * (value - low) / (reach - low) : 0;
  };
  View view;
  for (const Bar& bar : bars) {
    View& item = view.Add("bars")
                     .Set("name", Printable(bar.name, 200))
                     .Set("figure", bar.figure)
                     .Set("color", bar.value < 0 ? "c1" : "c0")
                     .Set("x", percent(std::min(bar.value, 0.0)))
                     .Set("width", std::abs(percent(bar.value) - percent(0)));
    if (bar.spread > 0) {
      item.Add("whisker")
          .Set("from", percent(bar.value - bar.spread))
          .Set("to", percent(bar.value + bar.spread));
    }
  }
  return Render(kBars, view);
}

Html Histogram(std::span<const size_t> counts, const std::string& low, const std::string& high) {
  const auto tallest = static_cast<double>(std::ranges::max(counts));
  const double width = 230.0 / static_cast<double>(counts.size());
  std::string path;
  for (size_t bin = 0; bin < counts.size(); ++bin) {
    if (counts[bin] == 0) continue;
    // Even one row must show.
    const double height = std::max(72 * static_cast<double>(counts[bin]) / tallest, 1.0);
    absl::StrAppendFormat(&path, "M%.1f 74v-%.1fh%.1fV74z", static_cast<double>(bin) * width,
                          height, width - 1);
  }
  return Render(kHistogram, View().Set("path", path).Set("low", low).Set("high", high));
}

}  // namespace tabserve::html
