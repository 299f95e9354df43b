#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"

#include "tabserve/base/text.h"
#include "tabserve/report/html/plot.h"

namespace tabserve::html {
namespace {

constexpr char kHeatMap[] =
    R"svg(<svg class="heat" width="{{width}}" viewBox="0 0 {{width}} {{height}}" role="img">
<g transform="translate({{left}} {{top}})">
<g transform="scale({{cell}})">
<rect class="ground" width="{{count}}" height="{{count}}"/>
{{#shades}}
<path class="area {{color}}" opacity="{{opacity}}" d="{{path}}"/>
{{/shades}}
</g>
{{#names}}
<text x="-6" y="{{at}}" dy=".35em" text-anchor="end" style="font-size:{{font}}px"><title>{{name}}</title>{{label}}</text>
<text transform="translate({{at}} -6) rotate(-{{slant}})" dy=".35em" style="font-size:{{font}}px">{{label}}</text>
{{/names}}
{{#figures}}
<text x="{{x}}" y="{{y}}" dy=".35em" text-anchor="middle" class="{{ink}}">{{text}}</text>
{{/figures}}
{{#row_title}}
<text class="title" transform="translate({{beyond}} {{middle}}) rotate(90)" dy=".7em" text-anchor="middle">{{row_title}}</text>
<text class="title" x="{{middle}}" y="{{beyond}}" dy=".7em" text-anchor="middle">{{column_title}}</text>
{{/row_title}}
</g></svg>)svg";

// One path for each shade keeps a map of 20,000 cells small.
void AddShades(const HeatMap& map, View& view) {
  constexpr double kLevels = 20;
  const size_t count = map.names.size();
  std::map<int, std::string> paths;
  for (size_t i = 0; i < map.shades.size(); ++i) {
    const double shade = map.shades[i];
    if (std::isnan(shade) || shade == 0) continue;
    const double level = std::copysign(std::max(std::round(std::abs(shade) * kLevels), 1.0), shade);
    absl::StrAppend(&paths[static_cast<int>(level)], "M", i % count, " ", i / count, "h1v1h-1z");
  }
  for (const auto& [level, path] : paths) {
    view.Add("shades")
        .Set("color", level > 0 ? "c0" : "c1")
        .Set("opacity", std::abs(level) / kLevels)
        .Set("path", path);
  }
}

void AddFigures(const HeatMap& map, double cell, View& view) {
  const size_t count = map.names.size();
  for (size_t i = 0; count <= kMostWithFigures && i < map.figures.size(); ++i) {
    const size_t row = i / count;
    view.Add("figures")
        .Set("x", (static_cast<double>(i % count) + 0.5) * cell)
        .Set("y", (static_cast<double>(row) + 0.5) * cell)
        .Set("ink", std::abs(map.shades[i]) > 0.7 ? "inverse" : "plain")
        .Set("text", map.figures[i]);
  }
}

}  // namespace

Html Draw(const HeatMap& map) {
  constexpr size_t kLongestLabel = 24;
  const auto count = static_cast<double>(map.names.size());
  const double cell = map.names.size() <= kMostWithFigures ? std::clamp(250 / count, 40.0, 84.0)
                                                           : std::clamp(860 / count, 6.0, 24.0);
  const double font = std::min(11.5, 0.9 * cell);
  View view;
  double longest = 0;
  for (size_t i = 0; i < map.names.size(); ++i) {
    const std::string label = Shortened(map.names[i], kLongestLabel);
    longest = std::max(longest, 0.58 * font * static_cast<double>(DisplayWidth(label)));
    view.Add("names")
        .Set("at", (static_cast<double>(i) + 0.5) * cell)
        .Set("name", Shortened(map.names[i], 200))
        .Set("label", label);
  }
  AddShades(map, view);
  AddFigures(map, cell, view);
  const bool is_slanted = cell >= 20;
  const double side = count * cell;
  const double left = longest + 10;
  const double top = (is_slanted ? 0.72 : 1) * longest + 14;
  const double right = std::max(is_slanted ? 0.72 * longest - cell / 2 : 0, 22.0);
  view.Set("width", left + side + right)
      .Set("height", top + side + 22)
      .Set("left", left)
      .Set("top", top)
      .Set("cell", cell)
      .Set("count", count)
      .Set("font", font)
      .Set("slant", is_slanted ? 45.0 : 90.0)
      .Set("middle", side / 2)
      .Set("beyond", side + 8)
      .Set("row_title", map.row_title)
      .Set("column_title", map.column_title);
  return Render(kHeatMap, view);
}

}  // namespace tabserve::html
