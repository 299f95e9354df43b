#include "tabserve/train/steps/selection/f_tests.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "boost/math/special_functions/beta.hpp"

#include "tabserve/train/parallel.h"
#include "tabserve/train/steps/statistics.h"

namespace tabserve {
namespace {

// A feature's squared deviations, split by whether the target accounts for them.
struct Variation {
  double explained;
  double left;
};

// Degrees of freedom, split in the same way.
using Freedom = Variation;

double PValue(double score, Freedom freedom) {
  namespace policies = boost::math::policies;
  using NoThrow = policies::policy<policies::domain_error<policies::ignore_error>,
                                   policies::overflow_error<policies::ignore_error>,
                                   policies::evaluation_error<policies::ignore_error>,
                                   policies::promote_double<false>>;
  if (std::isnan(score) || freedom.explained < 1 || freedom.left < 1) return kMissingNumber;
  const double x = freedom.left / (freedom.left + freedom.explained * score);
  return boost::math::ibeta(freedom.left / 2, freedom.explained / 2, x, NoThrow());
}

// `of_field` gives the variation of each of a field's features.
FTests TestFields(const Dataset& data, Freedom freedom,
                  absl::FunctionRef<std::vector<Variation>(size_t field)> of_field) {
  std::vector<std::vector<Variation>> by_field(data.schema.size());
  ParallelFor(by_field.size(), [&](size_t field) { by_field[field] = of_field(field); });
  FTests tests;
  for (const std::vector<Variation>& features : by_field) {
    for (const auto [explained, left] : features) {
      const double score = (explained / freedom.explained) / (std::max(left, 0.0) / freedom.left);
      tests.scores.push_back(std::isnan(score) ? kMissingNumber : score);
      tests.p_values.push_back(PValue(score, freedom));
    }
  }
  return tests;
}

// One feature within one class.
struct ClassSummary {
  double rows;
  double mean;
  double squared_deviations;
};

Variation VariationAmong(std::span<const ClassSummary> classes) {
  // Measured from the first mean, equal means differ by exactly 0.
  const double origin = classes.front().mean;
  double rows = 0;
  double total = 0;
  for (const ClassSummary& each : classes) {
    rows += each.rows;
    total += each.rows * (each.mean - origin);
  }
  Variation variation = {0, 0};
  for (const ClassSummary& each : classes) {
    const double distance = each.mean - origin - total / rows;
    variation.explained += each.rows * distance * distance;
    variation.left += each.squared_deviations;
  }
  return variation;
}

using RowsByClass = std::vector<std::vector<RowIndex>>;

Variation VariationOfNumbers(std::span<const double> cells, const RowsByClass& rows_by_class) {
  std::vector<ClassSummary> classes;
  for (const std::vector<RowIndex>& rows : rows_by_class) {
    const double origin = cells[rows.front()];
    double sum = 0;
    double squares = 0;
    for (const RowIndex row : rows) {
      sum += cells[row] - origin;
      squares += (cells[row] - origin) * (cells[row] - origin);
    }
    const double count = rows.size();
    classes.push_back({count, origin + sum / count, squares - sum * sum / count});
  }
  return VariationAmong(classes);
}

std::vector<Variation> VariationOfIndicators(std::span<const Code> codes, size_t width,
                                             const RowsByClass& rows_by_class) {
  std::vector<std::vector<ClassSummary>> by_feature(width);
  for (const std::vector<RowIndex>& rows : rows_by_class) {
    std::vector<size_t> ones(width + 1);
    for (const RowIndex row : rows) ++ones[codes[row] - kNoIndicator];
    for (size_t feature = 0; feature < width; ++feature) {
      const Moments moments = IndicatorMoments(ones[feature + 1], rows.size());
      by_feature[feature].push_back(
          {moments.count, moments.mean, moments.count * moments.variance});
    }
  }
  std::vector<Variation> variations;
  for (const auto& classes : by_feature) variations.push_back(VariationAmong(classes));
  return variations;
}

}  // namespace

FTests TestAgainstClasses(const Dataset& data, int classes) {
  RowsByClass rows_by_class(classes);
  for (RowIndex row = 0; row < data.rows(); ++row) {
    rows_by_class[data.facts->class_of(row)].push_back(row);
  }
  std::erase_if(rows_by_class, [](const auto& rows) { return rows.empty(); });
  const double present = rows_by_class.size();
  return TestFields(data, {present - 1, data.rows() - present}, [&](size_t field) {
    if (data.schema[field].kind == FieldKind::kNumber) {
      return std::vector{VariationOfNumbers(data.cells<double>(field), rows_by_class)};
    }
    return VariationOfIndicators(data.cells<Code>(field), data.schema[field].width(),
                                 rows_by_class);
  });
}

FTests TestAgainstNumber(const Dataset& data) {
  const double rows = data.rows();
  const Moments target = MomentsOf(data.facts->target);
  std::vector<double> deviations = data.facts->target;
  for (double& value : deviations) value -= target.mean;
  const auto split = [&](double squares, double products) {
    const double explained = products / (rows * target.variance) * products;
    return squares > 0 ? Variation{explained, squares - explained} : Variation{0, 0};
  };

  FTests tests = TestFields(data, {1, rows - 2}, [&](size_t field) {
    if (data.schema[field].kind == FieldKind::kNumber) {
      const std::span<const double> cells = data.cells<double>(field);
      const ColumnSums sums = SumsAround(cells[0], cells, deviations);
      return std::vector{split(sums.squares - sums.sum * sums.sum / rows, sums.products)};
    }
    const std::span<const Code> codes = data.cells<Code>(field);
    std::vector<double> products(data.schema[field].width() + 1);
    for (size_t row = 0; row < codes.size(); ++row) {
      products[codes[row] - kNoIndicator] += deviations[row];
    }
    std::vector<Variation> variations;
    for (const size_t ones : CountCodes(data, field).by_code) {
      const double squares = rows * IndicatorMoments(ones, data.rows()).variance;
      variations.push_back(split(squares, products[variations.size() + 1]));
    }
    return variations;
  });
  for (size_t feature = 0; feature < tests.scores.size(); ++feature) {
    double& score = tests.scores[feature];
    if (std::isnan(score)) tests.p_values[feature] = 1;
    score = std::isnan(score) ? 0 : std::min(score, std::numeric_limits<double>::max());
  }
  return tests;
}

}  // namespace tabserve
