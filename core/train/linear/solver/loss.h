#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace tabserve::linear {

// A weighted sum over rows of a convex function of each row's scores. It remembers its second
// derivatives at the scores that it was last given. Threads may work on different rows at once.
//
// `values` always holds the scores of some rows from `first_row` on, row by row.
class Loss {
 public:
  enum class Kind { kSquared, kLogistic, kSoftmax };

  virtual ~Loss() = default;

  Kind kind() const { return kind_; }
  size_t scores() const { return scores_; }

  // Returns these rows' loss, and replaces each score with the derivative by it.
  virtual double Differentiate(size_t first_row, std::span<double> values) = 0;
  // Multiplies each row by its matrix of second derivatives.
  virtual void ApplyCurvature(size_t first_row, std::span<double> values) const = 0;
  // The second derivative by one score, for each row.
  virtual void GetCurvature(size_t score, size_t first_row, std::span<double> out) const = 0;
  // The best intercepts for a model without features.
  virtual std::vector<double> Baseline() const = 0;

 protected:
  Loss(Kind kind, size_t scores) : kind_(kind), scores_(scores) {}

 private:
  Kind kind_;
  size_t scores_;
};

// Half of the squared error. `targets` holds each row's, one for each score.
std::unique_ptr<Loss> SquaredLoss(std::vector<double> targets, std::vector<double> weights);

// One score for two classes, and otherwise one for each. `classes` must outlive the loss.
std::unique_ptr<Loss> LogLoss(std::span<const double> classes, size_t class_count,
                              std::vector<double> weights);

}  // namespace tabserve::linear
