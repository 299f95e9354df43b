// Compares many points with many, at the speed of a matrix product.
//
// With T = double, a pair gets the same bits on every CPU. With T = float the work is several times
// quicker, and the last bits vary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/neighbors/points.h"

namespace tabserve {

inline constexpr size_t kPanelPoints = 32;

// What is computed for a pair of points.
struct Comparison {
  enum Kind : uint8_t { kDotProduct, kSquaredDistance };

  Kind kind = kDotProduct;
  // A distance is |a|^2 + |b|^2 - 2 a.b, which loses fewest digits when measured from here.
  std::vector<double> center;
  // Multiplies the two squares. Just below 1, it turns rounded distances into lower bounds.
  double square_factor = 1;
};

// The side of a comparison that is read a vector at a time: panels of kPanelPoints points, each
// stored column by column. The last is padded with zeros.
template <typename T>
struct Panels {
  Panels(const Points& points, const Comparison& comparison);

  size_t count;
  size_t dimensions;
  size_t groups;
  Buffer<T> squares;
  Buffer<T> numbers;
  Buffer<Code> codes;
};

// The other side, stored row by row and already multiplied by `factor`.
template <typename T>
struct Probes {
  Probes(const Points& points, const Comparison& comparison);

  T factor;
  Buffer<T> squares;
  Buffer<T> numbers;
  Buffer<Code> codes;
};

struct PairRange {
  // The most probes that are compared in one go. Multiples of it are quickest.
  static constexpr size_t kProbesAtOnce = 5;

  size_t first_probe;
  size_t probes;
  size_t first_panel;
  size_t panels;

  size_t stride() const { return panels * kPanelPoints; }
};

// Writes a row of `range.stride()` values for each probe.
void ComparePairs(const Probes<double>& probes, const Panels<double>& panels, PairRange range,
                  double* out);
void ComparePairs(const Probes<float>& probes, const Panels<float>& panels, PairRange range,
                  float* out);

// Writes the position of each of whole panels' worth of values that is not above `limit`, and
// returns how many there are.
size_t FindNotAbove(std::span<const float> values, float limit, uint16_t* positions);

// A support vector machine's kernel, as a function of the comparison.
struct KernelFunction {
  enum Kind : uint8_t { kLinear, kPolynomial, kRbf };

  Kind kind = kLinear;
  double gamma = 1;
  double coef0 = 0;
  int degree = 1;

  Comparison ComparisonFor(const Points& points) const;
  // In place, on whole panels' worth of values.
  void Apply(std::span<double> values) const;
  void Apply(std::span<float> values) const;
};

}  // namespace tabserve
