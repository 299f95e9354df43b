// Tables, lists and bars. Every text may come from the data.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "tabserve/report/html/markup.h"
#include "tabserve/report/text_rows.h"

namespace tabserve::html {

// The first row is the header. That many columns on the left hold text, and the rest numbers.
Html TableOf(const TextRows& rows, size_t text_columns = 1);

// Rows of a name and a value.
Html Facts(const TextRows& rows);

Html Bullets(std::span<const std::string> sentences);

// Nothing if there are none.
Html Warnings(std::span<const std::string> sentences);

// Keeps the lines and their indentation.
Html Listing(absl::string_view text);

// Hidden until the reader asks for it.
Html Folded(const std::string& label, const Html& body);

struct Tile {
  std::string label;
  std::string figure;
  std::vector<std::string> details;
};

Html Tiles(std::span<const Tile> tiles);

struct Bar {
  std::string name;
  double value;
  // Written after the bar.
  std::string figure;
  // Drawn as a whisker on both sides of the value.
  double spread = 0;
};

// Horizontal bars from 0, on a scale that reaches at least to `reach`.
Html Bars(std::span<const Bar> bars, double reach = 0);

// Adjacent columns between two labelled ends.
Html Histogram(std::span<const size_t> counts, const std::string& low, const std::string& high);

}  // namespace tabserve::html
