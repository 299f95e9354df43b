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
// The L1 part is handled by a primal-dual interior-point method: w is the difference of two
// positive parts, which a logarithmic barrier keeps from 0. That rounds off the corner of |w|, by
// less at each stage. Unlike coordinate descent, it is not slowed by correlated features.
class Penalty {
 public:
  Penalty(const Design& design, size_t scores, Strength strength);

  const Strength& strength() const { return strength_; }
  double Value(const Vector& coefficients) const;
  // Adds the first derivatives to `gradient`, and sets `curvature` to the second.
  void Differentiate(const Vector& coefficients, Vector& gradient, Vector& curvature) const;
  // To be told of each Newton step, whatever part of it is taken.
  void Follow(const Vector& coefficients, const Vector& step);

  bool is_final() const;
  // Begins the next stage if a step that promised this decrease leaves little to gain in this one.
  void SharpenAfter(double decrease);
  // Sets to 0 the coefficients that only the barrier keeps from it.
  void Snap(Vector& coefficients) const;

 private:
  // A value for the positive part of a coefficient, and one for its negative part.
  struct Parts {
    double plus;
    double minus;
  };

  // Calls `visit` with each coefficient's position and its share of the strength.
  template <typename Visitor>
  void ForEach(Visitor visit) const;
  double Radius(double l1) const;
  // The parts that the barrier prefers.
  Parts Split(double coefficient, double l1) const;

  std::span<const double> scales_;
  size_t scores_;
  Strength strength_;
  double barrier_;
  // The multipliers of each coefficient's two bounds, as shares of its L1 strength.
  std::vector<Parts> multipliers_;
};

}  // namespace tabserve::linear
