#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/runtime/steps/imputers.h"

namespace tabserve {
namespace {

// Several running sums, in an order that no compiler or CPU changes.
double Dot(std::span<const double> weights, const double* row) {
  std::array<double, 4> sums = {};
  size_t i = 0;
  for (; i + sums.size() <= weights.size(); i += sums.size()) {
    for (size_t lane = 0; lane < sums.size(); ++lane)
      sums[lane] += weights[i + lane] * row[i + lane];
  }
  for (; i < weights.size(); ++i) sums[0] += weights[i] * row[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// The kernel. Its inputs are all the features, and its outputs the same.
class Replay {
 public:
  explicit Replay(const fitted::IterativeImputer& imputer)
      : initial_(imputer.initial().begin(), imputer.initial().end()) {
    if (imputer.has_min_value()) min_ = imputer.min_value();
    if (imputer.has_max_value()) max_ = imputer.max_value();
    for (const auto& regression : imputer.regressions()) {
      regressions_.push_back(
          {regression.feature(),
           regression.intercept(),
           {regression.coefficients().begin(), regression.coefficients().end()}});
    }
  }

  void operator()(const Block& block) const {
    const size_t width = initial_.size();
    const size_t rows = block.rows();
    const std::span<double> cells = block.Scratch<double>(rows * width);
    const std::span<uint32_t> gap_rows = block.Scratch<uint32_t>(rows * width);
    const std::span<size_t> gap_counts = block.Scratch<size_t>(width);
    const auto gaps_of = [&](size_t feature) {
      return gap_rows.subspan(feature * rows, gap_counts[feature]);
    };

    for (size_t feature = 0; feature < width; ++feature) {
      const std::span<const double> column = block.input<double>(feature);
      size_t count = 0;
      for (uint32_t row = 0; row < rows; ++row) {
        cells[row * width + feature] = column[row];
        gap_rows[feature * rows + count] = row;
        count += IsMissing(column[row]);
      }
      gap_counts[feature] = count;
      for (const uint32_t row : gaps_of(feature)) cells[row * width + feature] = initial_[feature];
    }
    for (const auto& [feature, intercept, coefficients] : regressions_) {
      for (const uint32_t row : gaps_of(feature)) {
        const double estimate = Dot(coefficients, &cells[row * width]) + intercept;
        cells[row * width + feature] = std::min(std::max(estimate, min_), max_);
      }
    }
    for (size_t feature = 0; feature < width; ++feature) {
      const std::span<double> column = block.output<double>(feature);
      std::ranges::copy(block.input<double>(feature), column.begin());
      for (const uint32_t row : gaps_of(feature)) column[row] = cells[row * width + feature];
    }
  }

 private:
  struct Regression {
    int feature;
    double intercept;
    std::vector<double> coefficients;
  };

  std::vector<double> initial_;
  std::vector<Regression> regressions_;
  double min_ = -std::numeric_limits<double>::infinity();
  double max_ = std::numeric_limits<double>::infinity();
};

}  // namespace

absl::StatusOr<Schema> PlanIterativeImputer(const fitted::IterativeImputer& imputer,
                                            const Schema& input, Plan& plan) {
  const size_t width = FeatureCount(input);
  RETURN_IF_ERROR(CheckCount("initial values", imputer.initial_size(), width));
  for (const auto& regression : imputer.regressions()) {
    RETURN_IF_ERROR(CheckIndex("feature", regression.feature(), width));
    RETURN_IF_ERROR(CheckCount("coefficients", regression.coefficients_size(), width));
  }
  ASSIGN_OR_RETURN(const Schema features, plan.Numbers(input));
  Schema filled = features;
  for (Field& field : filled) field.MarkComplete();
  const double nanoseconds = static_cast<double>(width) * (2 + 0.05 * imputer.regressions_size());
  filled = plan.Add(features, std::move(filled), Replay(imputer), nanoseconds);

  Schema output;
  size_t feature = 0;
  for (const Field& field : input) {
    output.push_back(field.kind == FieldKind::kIndicators ? field : filled[feature]);
    feature += field.width();
  }
  RETURN_IF_ERROR(PlanMissingIndicators(imputer.indicated_fields(), input, plan, output));
  return output;
}

}  // namespace tabserve
