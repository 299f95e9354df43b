#include "tabserve/runtime/neighbors/support_vectors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/runtime/linear/linear_model.h"
#include "tabserve/runtime/math/product.h"
#include "tabserve/runtime/neighbors/pairs.h"

namespace tabserve {
namespace {

constexpr size_t kMostDegree = 32;

size_t PairCount(size_t classes) { return classes * (classes - 1) / 2; }

class MarginKernel {
 public:
  MarginKernel(const fitted::SupportVectors& support, const Points& points, const Schema& input)
      : kinds_(KindsOf(input)),
        function_{support.kernel() == fitted::SupportVectors::RBF ? KernelFunction::kRbf
                                                                  : KernelFunction::kPolynomial,
                  support.gamma(), support.coef0(), support.degree()},
        comparison_(function_.ComparisonFor(points)),
        panels_(points, comparison_),
        coefficients_(support.coefficients().begin(), support.coefficients().end()),
        intercepts_(support.intercepts().begin(), support.intercepts().end()) {
    for (const int rows : support.rows_by_class())
      class_starts_.push_back(class_starts_.back() + rows);
  }

  void operator()(const Block& block) const {
    const Probes<double> probes(Points::FromBlock(kinds_, block), comparison_);
    // For each row and class, the sums of that class's rows against each other class.
    const std::span<double> sums = block.Scratch<double>(block.rows() * classes() * others());
    std::ranges::fill(sums, 0);
    for (size_t panel = 0; panel < panels_.count; panel += kPanelsAtOnce) {
      for (size_t row = 0; row < block.rows(); row += kProbes) {
        AddTerms(probes,
                 {row, std::min(kProbes, block.rows() - row), panel,
                  std::min(kPanelsAtOnce, panels_.count - panel)},
                 &sums[row * classes() * others()]);
      }
    }
    for (size_t a = 0, pair = 0; a < classes(); ++a) {
      for (size_t b = a + 1; b < classes(); ++b, ++pair) {
        for (size_t row = 0; row < block.rows(); ++row) {
          const double* own = &sums[row * classes() * others()];
          block.output<double>(pair)[row] =
              own[a * others() + b - 1] + own[b * others() + a] + intercepts_[pair];
        }
      }
    }
  }

 private:
  static constexpr size_t kProbes = PairRange::kProbesAtOnce;
  static constexpr size_t kPanelsAtOnce = 6;

  size_t classes() const { return class_starts_.size() - 1; }
  size_t others() const { return classes() - 1; }

  void AddTerms(const Probes<double>& probes, PairRange range, double* sums) const {
    alignas(64) std::array<double, kProbes * kPanelsAtOnce * kPanelPoints> values;
    ComparePairs(probes, panels_, range, values.data());
    function_.Apply({values.data(), range.probes * range.stride()});
    const size_t first = range.first_panel * kPanelPoints;
    for (size_t label = 0; label < classes(); ++label) {
      const size_t begin = std::max(class_starts_[label], first);
      const size_t end = std::min(class_starts_[label + 1], first + range.stride());
      if (begin >= end) continue;
      AddProduct({.rows = range.probes,
                  .columns = others(),
                  .depth = end - begin,
                  .left = &values[begin - first],
                  .left_stride = range.stride(),
                  .right = &coefficients_[begin * others()],
                  .right_stride = others(),
                  .out = sums + label * others(),
                  .out_stride = classes() * others()});
    }
  }

  std::vector<FieldKind> kinds_;
  KernelFunction function_;
  Comparison comparison_;
  Panels<double> panels_;
  std::vector<double> coefficients_;
  std::vector<double> intercepts_;
  std::vector<size_t> class_starts_ = {0};
};

absl::StatusOr<Schema> PlanMargins(const fitted::SupportVectors& support, size_t classes,
                                   const Schema& input, Plan& plan) {
  ASSIGN_OR_RETURN(const Points points, Points::FromMessage(support.rows(), input));
  RETURN_IF_ERROR(CheckIndex("kernel", support.kernel(), fitted::SupportVectors::Kernel_ARRAYSIZE));
  RETURN_IF_ERROR(CheckIndex("degree", support.degree(), kMostDegree + 1));
  RETURN_IF_ERROR(CheckCount("classes", support.rows_by_class_size(), classes));
  size_t rows = 0;
  for (const int count : support.rows_by_class()) {
    RETURN_IF_ERROR(CheckIndex("row", count, points.size() + 1));
    rows += count;
  }
  RETURN_IF_ERROR(CheckCount("rows in its classes", rows, points.size()));
  RETURN_IF_ERROR(CheckCount("coefficients", support.coefficients_size(), rows * (classes - 1)));
  RETURN_IF_ERROR(CheckCount("intercepts", support.intercepts_size(), PairCount(classes)));
  Schema margins(PairCount(classes), DerivedField("score", FieldKind::kNumber, input));
  return plan.Add(input, std::move(margins), MarginKernel(support, points, input),
                  rows * (1 + 0.05 * (input.size() + classes)));
}

void Vote(size_t classes, const Block& block) {
  const size_t rows = block.rows();
  const std::span<double> leads = block.Scratch<double>(classes * rows);
  std::ranges::fill(leads, 0);
  for (size_t label = 0; label < classes; ++label)
    std::ranges::fill(block.output<double>(label), 0);
  for (size_t a = 0, pair = 0; a < classes; ++a) {
    for (size_t b = a + 1; b < classes; ++b, ++pair) {
      const std::span<const double> margins = block.input<double>(pair);
      for (size_t row = 0; row < rows; ++row) {
        block.output<double>(margins[row] < 0 ? a : b)[row] += 1;
        leads[a * rows + row] -= margins[row];
        leads[b * rows + row] += margins[row];
      }
    }
  }
  for (size_t label = 0; label < classes; ++label) {
    for (size_t row = 0; row < rows; ++row) {
      const double lead = leads[label * rows + row];
      block.output<double>(label)[row] += lead / (3 * (std::abs(lead) + 1));
    }
  }
}

}  // namespace

absl::StatusOr<Schema> PlanSupportVectorModel(const fitted::SupportVectorModel& model,
                                              const Schema& input, Plan& plan) {
  if (model.class_count() < 2) return InputError("it has fewer than two classes");
  const size_t classes = model.class_count();
  ASSIGN_OR_RETURN(const Schema margins, model.has_linear()
                                             ? PlanLinearModel(model.linear(), input, plan)
                                             : PlanMargins(model.support(), classes, input, plan));
  RETURN_IF_ERROR(CheckCount("margins", margins.size(), PairCount(classes)));
  if (classes == 2) return margins;
  return plan.Add(margins, Schema(classes, margins.front()),
                  [classes](const Block& block) { Vote(classes, block); });
}

}  // namespace tabserve
