#include "tabserve/train/neighbors/svc/solver.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "tabserve/base/status.h"
#include "tabserve/train/neighbors/svc/smo.h"
#include "tabserve/train/neighbors/svc/working_set.h"
#include "tabserve/train/parallel.h"

namespace tabserve::svc {
namespace {

constexpr size_t kWorkingSetRows = 512;
constexpr size_t kMostSmallRows = 1024;
constexpr size_t kProbes = PairRange::kProbesAtOnce;
constexpr size_t kChunkPoints = 8 * kPanelPoints;

template <typename T>
class Solver {
 public:
  Solver(const SolverSettings& settings, const Comparison& comparison)
      : kernel_(settings.kernel), comparison_(comparison), steps_left_(settings.most_steps) {}

  bool has_steps_left() const { return steps_left_ > 0; }

  void Solve(Dual& dual, double tolerance) {
    if (dual.variables.size() <= kMostSmallRows) return SolveSmall(dual, tolerance);
    const Panels<T> panels(dual.points, comparison_);
    std::vector<uint32_t> working_set;
    while (has_steps_left()) {
      const Extremes extremes = dual.FindExtremes();
      if (!(extremes.violation() >= tolerance)) return;
      std::vector<uint32_t> rows = MovableRows(dual, extremes);
      double share = 0.03;
      if (rows.size() > 0.6 * dual.variables.size()) {
        rows = working_set = NextWorkingSet(dual, working_set, kWorkingSetRows);
        share = 0.1;
      }
      // A part need not be solved much better than the rows outside it are.
      Dual part = dual.Take(rows);
      Solve(part, std::max(0.9 * tolerance, share * extremes.violation()));
      if (!Merge(part, rows, panels, dual)) return;
    }
  }

 private:
  void SolveSmall(Dual& dual, double tolerance) {
    const size_t rows = dual.variables.size();
    const Panels<T> panels(dual.points, comparison_);
    const Probes<T> probes(dual.points, comparison_);
    const size_t stride = panels.count * kPanelPoints;
    if (matrix_.size() < rows * stride) matrix_ = Buffer<T>(rows * stride);
    ParallelChunks(rows, 8 * kProbes, [&](size_t begin, size_t end) {
      ComparePairs(probes, panels, {begin, end - begin, 0, panels.count}, &matrix_[begin * stride]);
      kernel_.Apply(std::span<T>(matrix_).subspan(begin * stride, (end - begin) * stride));
    });
    steps_left_ -=
        Optimize(SmallProblem<T>{dual.variables, matrix_.data(), stride, tolerance, steps_left_});
  }

  // Takes over the part's coefficients. Returns false if none has changed.
  bool Merge(const Dual& part, std::span<const uint32_t> rows, const Panels<T>& panels,
             Dual& dual) const {
    std::vector<uint32_t> moved;
    std::vector<double> changes;
    for (size_t i = 0; i < rows.size(); ++i) {
      double& coefficient = dual.variables[rows[i]].coefficient;
      if (coefficient == part.variables[i].coefficient) continue;
      moved.push_back(rows[i]);
      changes.push_back(part.variables[i].coefficient - coefficient);
      coefficient = part.variables[i].coefficient;
    }
    const Points sources = dual.points.Take(moved);
    if (kernel_.kind == KernelFunction::kLinear) {
      const LinearWeights weights(sources, changes);
      ParallelChunks(dual.points.size(), 4096, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i)
          dual.variables[i].residual -= weights.Dot(dual.points[i]);
      });
    } else {
      SubtractKernels(Probes<T>(sources, comparison_), changes, panels, dual.variables);
    }
    return !moved.empty();
  }

  void SubtractKernels(const Probes<T>& sources, std::span<const double> changes,
                       const Panels<T>& panels, std::span<Variable> variables) const {
    ParallelChunks(panels.count, kChunkPoints / kPanelPoints, [&](size_t begin, size_t end) {
      alignas(64) std::array<T, kProbes * kChunkPoints> values{};
      std::array<double, kChunkPoints> sums{};
      for (size_t first = 0; first < changes.size(); first += kProbes) {
        const PairRange range = {first, std::min(kProbes, changes.size() - first), begin,
                                 end - begin};
        const size_t stride = range.stride();
        ComparePairs(sources, panels, range, values.data());
        kernel_.Apply(std::span<T>(values.data(), range.probes * stride));
        std::array<T, kProbes> factors{};
        std::copy_n(&changes[first], range.probes, factors.begin());
        for (size_t i = 0; i < stride; ++i) {
          T sum = 0;
#pragma GCC unroll 8
          for (size_t k = 0; k < kProbes; ++k) sum += factors[k] * values[k * stride + i];
          sums[i] += sum;
        }
      }
      const size_t last = std::min(end * kPanelPoints, variables.size());
      for (size_t i = begin * kPanelPoints; i < last; ++i) {
        variables[i].residual -= sums[i - begin * kPanelPoints];
      }
    });
  }

  KernelFunction kernel_;
  const Comparison& comparison_;
  int64_t steps_left_;
  Buffer<T> matrix_;
};

// The most that a relative error of 1 in the arithmetic can change a kernel value by.
double Sensitivity(const KernelFunction& kernel, const Points& points,
                   const Comparison& comparison) {
  const Probes<double> probes(
      points, {Comparison::kSquaredDistance, kernel.kind == KernelFunction::kRbf
                                                 ? comparison.center
                                                 : std::vector<double>(points.dimensions())});
  const double square = std::ranges::max(probes.squares);
  if (!(square < 1e300)) return std::numeric_limits<double>::infinity();
  if (kernel.kind == KernelFunction::kRbf) return 1 + kernel.gamma * square;
  if (kernel.kind == KernelFunction::kLinear) return square;
  return std::pow(kernel.gamma * square + std::abs(kernel.coef0), kernel.degree);
}

template <typename T>
bool SolveIn(const SolverSettings& settings, const Comparison& comparison, Dual& dual) {
  Solver<T> solver(settings, comparison);
  solver.Solve(dual, settings.tolerance);
  return solver.has_steps_left() || dual.FindExtremes().violation() < settings.tolerance;
}

}  // namespace

absl::StatusOr<bool> Solve(const SolverSettings& settings, Dual& dual) {
  const Comparison comparison = settings.kernel.ComparisonFor(dual.points);
  double cost = 1;
  for (const Variable& variable : dual.variables) {
    cost = std::max(cost, variable.most - variable.least);
  }
  const double sensitivity = cost * Sensitivity(settings.kernel, dual.points, comparison);
  if (!(sensitivity < 1e290)) {
    return InputError("the kernel overflows. Scale the features, or lower gamma, degree or C.");
  }
  // Floats are several times quicker, and serve if their errors stay within the tolerance and the
  // squares that gamma multiplies stay within their range.
  const bool fits_floats = (sensitivity + 10) * 1e-7 < settings.tolerance &&
                           std::abs(std::log10(settings.kernel.gamma)) < 20;
  return fits_floats ? SolveIn<float>(settings, comparison, dual)
                     : SolveIn<double>(settings, comparison, dual);
}

LinearWeights::LinearWeights(const Points& points, std::span<const double> coefficients)
    : numbers_(points.dimensions()), groups_(points.groups()) {
  for (size_t row = 0; row < points.size(); ++row) {
    const Point point = points[row];
    for (size_t i = 0; i < numbers_.size(); ++i)
      numbers_[i] += coefficients[row] * point.numbers[i];
    for (size_t i = 0; i < groups_.size(); ++i) {
      const Code code = point.codes[i];
      if (code < 0) continue;
      if (groups_[i].size() <= code) groups_[i].resize(code + 1);
      groups_[i][code] += coefficients[row];
    }
  }
}

double LinearWeights::indicator(size_t group, Code code) const {
  return static_cast<size_t>(code) < groups_[group].size() ? groups_[group][code] : 0;
}

double LinearWeights::Dot(Point point) const {
  double sum = std::transform_reduce(numbers_.begin(), numbers_.end(), point.numbers.begin(), 0.0);
  for (size_t i = 0; i < groups_.size(); ++i) sum += indicator(i, point.codes[i]);
  return sum;
}

}  // namespace tabserve::svc
