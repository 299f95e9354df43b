#include "tabserve/report/html/plot.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "tabserve/base/text.h"

namespace tabserve::html {
namespace {

constexpr char kPlot[] = R"svg(<svg class="plot" viewBox="0 0 480 310" role="img">
<title>{{y_title}} against {{x_title}}</title>
{{#x_ticks}}
<path class="grid" d="M{{at}} 10V266"/><text x="{{at}}" y="282" text-anchor="middle">{{label}}</text>
{{/x_ticks}}
{{#y_ticks}}
<path class="grid" d="M62 {{at}}H466"/><text x="56" y="{{at}}" dy="4" text-anchor="end">{{label}}</text>
{{/y_ticks}}
<text x="264" y="302" text-anchor="middle">{{x_title}}</text>
<text transform="translate(9 138) rotate(-90)" text-anchor="middle">{{y_title}}</text>
{{#paths}}
<path class="{{style}} {{color}}" d="{{path}}"/>
{{/paths}}
</svg>
<div class="legend">
{{#legend}}<span title="{{name}}"><i class="{{color}}">{{sign}}</i> {{name}}</span>{{/legend}}
</div>)svg";

using Point = Series::Point;

// From values to the plot's units, with round numbers to mark.
class Scale {
 public:
  // `ends` are those of the points, and `from` and `to` those of the axis.
  Scale(const Axis& axis, std::pair<double, double> ends, double from, double to)
      : axis_(axis), from_(from), to_(to) {
    std::tie(low_, high_) = axis.range.value_or(ends);
    if (!axis.labels.empty()) {
      low_ = -0.4;
      high_ = static_cast<double>(axis.labels.size()) - 0.6;
    } else if (!axis.range) {
      if (low_ > high_) low_ = high_ = 0;
      const double size = std::max(std::abs(low_), std::abs(high_));
      const double margin = std::max({(high_ - low_) / 25, size * 1e-4, size == 0 ? 1.0 : 0.0});
      low_ -= margin;
      high_ += margin;
    }
  }

  double operator()(double value) const {
    return std::lerp(from_, to_, std::clamp((value - low_) / (high_ - low_), 0.0, 1.0));
  }

  void AddTicks(const char* key, View& view) const {
    constexpr size_t kMostTicks = 8;
    const size_t count = axis_.labels.size();
    const size_t stride = (count + kMostTicks - 1) / kMostTicks;
    for (size_t i = 0; i < count; i += stride) {
      view.Add(key)
          .Set("at", (*this)(static_cast<double>(i)))
          .Set("label", Shortened(axis_.labels[i], 60 * stride / count));
    }
    if (count > 0) return;
    const double step = RoundStep((high_ - low_) / 6);
    for (size_t i = 0; i < kMostTicks; ++i) {
      const double value = (std::ceil(low_ / step) + static_cast<double>(i)) * step;
      if (value <= high_ + step / 1000)
        view.Add(key).Set("at", (*this)(value)).Set("label", TickLabel(value));
    }
  }

 private:
  // 1, 2 or 5 times a power of ten, and no less than `least`.
  static double RoundStep(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double factor = least / power;
    return power * (factor > 5 ? 10 : factor > 2 ? 5 : factor > 1 ? 2 : 1);
  }

  std::string TickLabel(double value) const {
    const double size = std::max(std::abs(low_), std::abs(high_));
    if (value == 0) return "0";
    if (size >= 1e6 && size < 1e10) return absl::StrFormat("%gM", value / 1e6);
    if (size >= 1e4 && size < 1e6) return absl::StrFormat("%gk", value / 1e3);
    return absl::StrFormat("%g", value);
  }

  const Axis& axis_;
  double from_, to_, low_, high_;
};

bool IsFinite(const Point& point) { return std::isfinite(point.x + point.y + point.spread); }

class Canvas {
 public:
  Canvas(const Axis& x, const Axis& y, const std::vector<Series>& series)
      : x_(x, Ends(series, /*of_y=*/false), 62, 466), y_(y, Ends(series, /*of_y=*/true), 266, 10) {}

  void AddTicks(View& view) const {
    x_.AddTicks("x_ticks", view);
    y_.AddTicks("y_ticks", view);
  }

  std::string Line(const std::vector<Point>& points) const {
    std::string path;
    Point last = {-1, -1};
    for (const Point& point : points) {
      const Point at = Place(point);
      if (std::abs(at.x - last.x) + std::abs(at.y - last.y) < 1 && &point != &points.back())
        continue;
      absl::StrAppend(&path, path.empty() ? "M" : "L", at.x, " ", at.y);
      last = at;
    }
    return path;
  }

  // A line of no length with round ends is a dot.
  std::string Dots(const std::vector<Point>& points) const {
    std::string path;
    for (const Point& point : points) {
      const Point at = Place(point);
      absl::StrAppend(&path, "M", at.x, " ", at.y, "h0");
    }
    return path;
  }

  std::string Band(const std::vector<Point>& points) const {
    std::vector<Point> outline;
    for (const Point& point : points) outline.push_back({point.x, point.y + point.spread});
    std::ranges::reverse(outline);
    for (const Point& point : points) outline.push_back({point.x, point.y - point.spread});
    return Line(outline);
  }

 private:
  static std::pair<double, double> Ends(const std::vector<Series>& all, bool of_y) {
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (const Series& series : all) {
      for (const Point& point : series.points) {
        if (!IsFinite(point)) continue;
        low = std::min(low, of_y ? point.y - point.spread : point.x);
        high = std::max(high, of_y ? point.y + point.spread : point.x);
      }
    }
    return {low, high};
  }

  Point Place(const Point& point) const {
    return {std::round(10 * x_(point.x)) / 10, std::round(10 * y_(point.y)) / 10};
  }

  Scale x_, y_;
};

void AddSeries(const Canvas& canvas, Series series, const std::string& color, View& view) {
  std::erase_if(series.points, std::not_fn(IsFinite));
  const std::vector<Point>& points = series.points;
  const auto add = [&](const char* style, const std::string& path) {
    view.Add("paths").Set("style", style).Set("color", color).Set("path", path);
  };
  if (std::ranges::any_of(points, [](const Point& point) { return point.spread > 0; }))
    add("band", canvas.Band(points));
  const Series::Style style = series.style;
  if (style == Series::kGuide) add("dashed", canvas.Line(points));
  if (style == Series::kLine || style == Series::kMarkedLine) add("line", canvas.Line(points));
  if (style == Series::kMarks || style == Series::kMarkedLine) add("marks", canvas.Dots(points));
  if (style == Series::kDots) add("dots", canvas.Dots(points));
  if (series.name.empty()) return;
  view.Add("legend")
      .Set("name", Shortened(series.name, 200))
      .Set("color", color)
      .Set("sign", style == Series::kGuide ? "- -" : "●");
}

}  // namespace

Html Plot(const Axis& x, const Axis& y, const std::vector<Series>& series) {
  constexpr int kColors = 8;
  const Canvas canvas(x, y, series);
  View view;
  view.Set("x_title", Shortened(x.title, 60)).Set("y_title", Shortened(y.title, 40));
  canvas.AddTicks(view);
  int colored = 0;
  for (const Series& one : series) {
    AddSeries(canvas, one,
              one.style == Series::kGuide ? "guide" : absl::StrCat("c", colored++ % kColors), view);
  }
  return Render(kPlot, view);
}

std::string Shortened(absl::string_view text, size_t width) {
  size_t bytes = 4 * width;
  std::string shown = Printable(text, bytes);
  while (DisplayWidth(shown) > width && bytes > 1) {
    bytes = std::min(bytes, shown.size()) - 1;
    shown = Printable(text, bytes);
  }
  return shown;
}

}  // namespace tabserve::html
