#include "tabserve/train/neighbors/svc/smo.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "tabserve/runtime/neighbors/pairs.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/train/neighbors/svc/smo.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::svc::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
class Smo {
 public:
  explicit Smo(const SmallProblem<T>& problem)
      : problem_(problem),
        residuals_(problem.stride),
        diagonal_(problem.stride),
        rise_bars_(problem.stride, kBar),
        fall_bars_(problem.stride, kBar),
        merits_(problem.stride) {
    for (size_t i = 0; i < problem.variables.size(); ++i) {
      residuals_[i] = problem.variables[i].residual;
      diagonal_[i] = Row(i)[i];
      SetBars(i);
    }
  }

  int64_t Run() {
    int64_t steps = 0;
    size_t rising = MoveAndPickRising(0, 0, 0);
    for (; steps < problem_.most_steps && problem_.variables[rising].can_rise(); ++steps) {
      T violation;
      const size_t falling = PickFalling(rising, violation);
      if (!(violation >= problem_.tolerance) || !problem_.variables[falling].can_fall()) break;
      rising = MoveAndPickRising(rising, falling, Step(rising, falling));
    }
    for (size_t i = 0; i < problem_.variables.size(); ++i) {
      problem_.variables[i].residual = residuals_[i];
    }
    return steps;
  }

 private:
  using Tag = hn::CappedTag<T, kPanelPoints / 2>;
  using Vector = hn::Vec<Tag>;

  // Subtracted from the merit of a row that cannot move that way.
  static constexpr T kBar = std::numeric_limits<T>::infinity();
  // Copies of a row, and kernels that are not positive definite, have no curvature between them.
  static constexpr T kLeastCurvature = 1e-12;

  const T* Row(size_t i) const { return problem_.kernel + i * problem_.stride; }

  void SetBars(size_t i) {
    rise_bars_[i] = problem_.variables[i].can_rise() ? 0 : kBar;
    fall_bars_[i] = problem_.variables[i].can_fall() ? 0 : kBar;
  }

  // The first row at which `merit_at` is greatest. Finding the value and then its place is quicker
  // than tracking both.
  template <typename Merit>
  HWY_INLINE size_t Best(Merit merit_at) {
    const Tag d;
    const size_t lanes = hn::Lanes(d);
    T* const merits = merits_.data();
    const size_t size = problem_.stride;
    Vector even = hn::Set(d, -kBar);
    Vector odd = even;
    for (size_t i = 0; i < size; i += 2 * lanes) {
      const Vector first = merit_at(i);
      const Vector second = merit_at(i + lanes);
      hn::StoreU(first, d, merits + i);
      hn::StoreU(second, d, merits + i + lanes);
      even = hn::Max(even, first);
      odd = hn::Max(odd, second);
    }
    const Vector best = hn::MaxOfLanes(d, hn::Max(even, odd));
    for (size_t i = 0; i < size; i += lanes) {
      const auto is_best = hn::Eq(hn::LoadU(d, merits + i), best);
      if (!hn::AllFalse(d, is_best)) {
        return std::min<size_t>(i + hn::FindFirstTrue(d, is_best), problem_.variables.size() - 1);
      }
    }
    return 0;
  }

  // Brings the residuals up to date with a step, and picks the highest of a row that can rise.
  size_t MoveAndPickRising(size_t rose, size_t fell, T step) {
    const Tag d;
    return Best([d, step, rose = Row(rose), fell = Row(fell), residuals = residuals_.data(),
                 bars = rise_bars_.data()](size_t i) HWY_ATTR {
      const Vector change = hn::Sub(hn::LoadU(d, fell + i), hn::LoadU(d, rose + i));
      const Vector residual = hn::MulAdd(change, hn::Set(d, step), hn::LoadU(d, residuals + i));
      hn::StoreU(residual, d, residuals + i);
      return hn::Sub(residual, hn::LoadU(d, bars + i));
    });
  }

  // The partner with which an unbounded step would gain most.
  size_t PickFalling(size_t rising, T& violation) {
    const Tag d;
    Vector widest = hn::Zero(d);
    const size_t falling =
        Best([d, &widest, highest = residuals_[rising], own = diagonal_[rising], row = Row(rising),
              residuals = residuals_.data(), diagonal = diagonal_.data(),
              bars = fall_bars_.data()](size_t i) HWY_ATTR {
          const Vector lowered = hn::Add(hn::LoadU(d, residuals + i), hn::LoadU(d, bars + i));
          const Vector gap = hn::Max(hn::Sub(hn::Set(d, highest), lowered), hn::Zero(d));
          const Vector curvature = hn::MulAdd(hn::LoadU(d, row + i), hn::Set(d, -2),
                                              hn::Add(hn::Set(d, own), hn::LoadU(d, diagonal + i)));
          widest = hn::Max(widest, gap);
          return hn::Div(hn::Mul(gap, gap), hn::Max(curvature, hn::Set(d, kLeastCurvature)));
        });
    violation = hn::GetLane(hn::MaxOfLanes(d, widest));
    return falling;
  }

  // Moves the two coefficients, and returns how far.
  double Step(size_t rising, size_t falling) {
    Variable& up = problem_.variables[rising];
    Variable& down = problem_.variables[falling];
    const double curvature = std::max<T>(
        diagonal_[rising] + diagonal_[falling] - 2 * Row(rising)[falling], kLeastCurvature);
    const double room_up = up.most - up.coefficient;
    const double room_down = down.coefficient - down.least;
    const double step =
        std::min({(residuals_[rising] - residuals_[falling]) / curvature, room_up, room_down});
    up.coefficient = step == room_up ? up.most : up.coefficient + step;
    down.coefficient = step == room_down ? down.least : down.coefficient - step;
    SetBars(rising);
    SetBars(falling);
    return step;
  }

  SmallProblem<T> problem_;
  std::vector<T> residuals_;
  std::vector<T> diagonal_;
  std::vector<T> rise_bars_;
  std::vector<T> fall_bars_;
  std::vector<T> merits_;
};

int64_t OptimizeFloats(const SmallProblem<float>& problem) { return Smo(problem).Run(); }
int64_t OptimizeDoubles(const SmallProblem<double>& problem) { return Smo(problem).Run(); }

}  // namespace
}  // namespace tabserve::svc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve::svc {

HWY_EXPORT(OptimizeFloats);
HWY_EXPORT(OptimizeDoubles);

int64_t Optimize(const SmallProblem<float>& problem) {
  return HWY_DYNAMIC_DISPATCH(OptimizeFloats)(problem);
}

int64_t Optimize(const SmallProblem<double>& problem) {
  return HWY_DYNAMIC_DISPATCH(OptimizeDoubles)(problem);
}

}  // namespace tabserve::svc
#endif
