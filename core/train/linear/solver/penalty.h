#pragma once

#include <cstddef>
#include <vector>

#include "tabserve/train/linear/solver/design.h"

namespace tabserve::linear {

// The factors of the sum of |w| and of half the sum of w^2, over the model's own coefficients.
struct Strength {
  double l1 = 0;
  double l2 = 0;

  bool is_zero() const { return l1 == 0 && l2 == 0; }
};

// The penalty on a design's coefficients, in a form that Newton's method can minimize.
//
// |w| is rounded off to sqrt(w^2 + r^2), and r shrinks in stages to almost nothing. Its slope is
// tracked as a variable of its own, which keeps the steps long near the corner. This is the
// primal-dual method of Chan, Golub and Mulet; unlike coordinate descent, it is not slowed by
// correlated features.
class Penalty {
 public:
  Penalty(const Design& design, size_t scores, Strength strength);

  const Strength& strength() const { return strength_; }
  double Value(const Vector& coefficients) const;
  // Adds the first derivatives to `gradient`, and sets `curvature` to the second.
  void Differentiate(const Vector& coefficients, Vector& gradient, Vector& curvature) const;
  // To be told of each step before it is taken.
  void Follow(const Vector& coefficients, const Vector& step, double length);

  bool is_final() const;
  // Begins the next stage if a step that promised this decrease leaves little to gain in this one.
  void SharpenAfter(double decrease);
  // Sets to 0 the coefficients that only the rounding keeps from it.
  void Snap(Vector& coefficients) const;

 private:
  // Calls `visit` with each coefficient's position and its share of the strength.
  template <typename Visitor>
  void ForEach(Visitor visit) const;
  double Rounded(double coefficient, double l1) const;

  std::span<const double> scales_;
  size_t scores_;
  Strength strength_;
  double rounding_;
  Vector slopes_;
};

}  // namespace tabserve::linear
