// Lines, dots and heat maps as inline SVG.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tabserve/report/html/markup.h"

namespace tabserve::html {

struct Axis {
  std::string title;
  // Left out, it fits the points.
  std::optional<std::pair<double, double>> range;
  // If given, these stand at 0, 1, 2... in place of numbers.
  std::vector<std::string> labels;
};

struct Series {
  enum Style : uint8_t { kLine, kMarkedLine, kDots, kMarks, kGuide };
  struct Point {
    double x;
    double y;
    // Drawn as a band on both sides of a line.
    double spread = 0;
  };

  // Left empty, the series is not in the legend.
  std::string name;
  Style style = kLine;
  // Those that are not finite are left out, as are those of a line that would not show.
  std::vector<Point> points;
};

Html Plot(const Axis& x, const Axis& y, const std::vector<Series>& series);

// A square of cells whose rows and columns have the same names.
struct HeatMap {
  std::vector<std::string> names;
  // Row-major, from -1 to 1. NaN is left blank.
  std::vector<double> shades;
  // Written in the cells if there is room.
  std::vector<std::string> figures;
  std::string row_title;
  std::string column_title;
};

// The most names for which figures are written.
inline constexpr size_t kMostWithFigures = 16;

Html Draw(const HeatMap& map);

// `text` cut to that many columns of a terminal, where a Chinese character takes two.
std::string Shortened(absl::string_view text, size_t width);

}  // namespace tabserve::html
