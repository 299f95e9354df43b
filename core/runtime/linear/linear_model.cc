#include "tabserve/runtime/linear/linear_model.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/runtime/math/product.h"
#include "tabserve/runtime/math/vectorized.h"

namespace tabserve {
namespace {

// A score is its intercept, plus the numbers' terms, plus one looked-up term for each group.
struct Terms {
  Terms(const fitted::LinearModel& model, const Schema& input)
      : intercepts(model.intercepts().begin(), model.intercepts().end()) {
    const size_t feature_count = FeatureCount(input);
    size_t feature = 0;
    for (const Field& field : input) {
      const bool is_number = field.kind == FieldKind::kNumber;
      (is_number ? numbers : groups).push_back({.slot = field.slot});
      if (!is_number) tables.emplace_back(intercepts.size());
      for (const size_t end = feature + field.width(); feature < end; ++feature) {
        for (size_t score = 0; score < intercepts.size(); ++score) {
          (is_number ? slopes : tables.back())
              .push_back(model.coefficients(score * feature_count + feature));
        }
      }
    }
  }

  Schema numbers;
  Schema groups;
  std::vector<double> intercepts;
  // For each number in turn, one value for each score.
  std::vector<double> slopes;
  // The same for each group's indicators, after zeros that stand for none of them.
  std::vector<std::vector<double>> tables;
};

size_t TableRow(Code code) { return std::max(code + 1, 0); }

constexpr double kNanosecondsPerTerm = 0.4;

// A part of a single score's sum. Its inputs are the sum so far, unless it starts from the
// intercept; then some numbers; then some groups.
struct PartialSum {
  void operator()(const Block& block) const {
    Vectorized([&] {
      const size_t rows = block.rows();
      double* __restrict out = block.output<double>(0).data();
      size_t input = 0;
      if (intercept) {
        std::fill_n(out, rows, *intercept);
      } else {
        std::ranges::copy(block.input<double>(input++), out);
      }
      for (const double slope : slopes) {
        const double* __restrict in = block.input<double>(input++).data();
        for (size_t row = 0; row < rows; ++row) out[row] += slope * in[row];
      }
      for (const std::vector<double>& table : tables) {
        const Code* codes = block.input<Code>(input++).data();
        const double* terms = table.data();
        for (size_t row = 0; row < rows; ++row) out[row] += terms[TableRow(codes[row])];
      }
    });
  }

  std::optional<double> intercept;
  std::vector<double> slopes;
  std::vector<std::vector<double>> tables;
};

// The sum is taken a few numbers at a time, so that those of a wide table need not all be in the
// cache at once.
Schema PlanOneScore(Terms terms, const Field& score, Plan& plan) {
  constexpr size_t kNumbersAtOnce = 24;
  Schema inputs;
  for (size_t first = 0;; first += kNumbersAtOnce) {
    const size_t end = std::min(first + kNumbersAtOnce, terms.numbers.size());
    const bool is_last = end == terms.numbers.size();
    PartialSum part{.slopes = {terms.slopes.begin() + first, terms.slopes.begin() + end}};
    if (first == 0) part.intercept = terms.intercepts[0];
    inputs.insert(inputs.end(), terms.numbers.begin() + first, terms.numbers.begin() + end);
    if (is_last) {
      inputs.insert(inputs.end(), terms.groups.begin(), terms.groups.end());
      part.tables.swap(terms.tables);
    }
    inputs = plan.Add(inputs, {is_last ? score : Field()}, std::move(part),
                      kNanosecondsPerTerm * (inputs.size() + 1));
    if (is_last) return inputs;
  }
}

// Its inputs are the numbers, then the groups.
class ManyScores {
 public:
  explicit ManyScores(Terms terms)
      : intercepts_(std::move(terms.intercepts)),
        slopes_(std::move(terms.slopes)),
        tables_(std::move(terms.tables)) {}

  void operator()(const Block& block) const {
    const size_t rows = block.rows();
    // Never empty, so that a row's place in it is a valid pointer.
    double* numbers = block.Scratch<double>(std::max<size_t>(number_count(), 1) * rows).data();
    for (size_t i = 0; i < number_count(); ++i) {
      std::ranges::copy(block.input<double>(i), numbers + i * rows);
    }
    if (scores() >= kScoresThatFillVectors) {
      SumAlongScores(block, numbers);
    } else {
      SumAlongRows(block, numbers);
    }
  }

 private:
  static constexpr size_t kScoresThatFillVectors = 8;

  size_t scores() const { return intercepts_.size(); }
  size_t number_count() const { return slopes_.size() / scores(); }
  std::span<const Code> CodesOf(size_t group, const Block& block) const {
    return block.input<Code>(number_count() + group);
  }

  void SumAlongRows(const Block& block, const double* numbers) const {
    const size_t rows = block.rows();
    double* sums = block.Scratch<double>(scores() * rows).data();
    for (size_t score = 0; score < scores(); ++score) {
      std::fill_n(sums + score * rows, rows, intercepts_[score]);
    }
    AddProduct({.rows = scores(),
                .columns = rows,
                .depth = number_count(),
                .left = slopes_.data(),
                .left_stride = 1,
                .left_column_stride = scores(),
                .right = numbers,
                .right_stride = rows,
                .out = sums,
                .out_stride = rows});
    for (size_t score = 0, width = scores(); score < width; ++score) {
      double* __restrict out = sums + score * rows;
      for (size_t group = 0; group < tables_.size(); ++group) {
        const Code* codes = CodesOf(group, block).data();
        const double* terms = &tables_[group][score];
        for (size_t row = 0; row < rows; ++row) out[row] += terms[TableRow(codes[row]) * width];
      }
      std::copy_n(out, rows, block.output<double>(score).data());
    }
  }

  // A group's terms are then one run of memory for each row.
  void SumAlongScores(const Block& block, const double* numbers) const {
    constexpr size_t kTileRows = 20;
    const size_t width = scores();
    double* sums = block.Scratch<double>(kTileRows * width).data();
    for (size_t first = 0; first < block.rows(); first += kTileRows) {
      const size_t rows = std::min(kTileRows, block.rows() - first);
      for (size_t row = 0; row < rows; ++row) std::ranges::copy(intercepts_, sums + row * width);
      AddProduct({.rows = rows,
                  .columns = width,
                  .depth = number_count(),
                  .left = numbers + first,
                  .left_stride = 1,
                  .left_column_stride = block.rows(),
                  .right = slopes_.data(),
                  .right_stride = width,
                  .out = sums,
                  .out_stride = width});
      Vectorized([=, this, &block] {
        for (size_t group = 0; group < tables_.size(); ++group) {
          double* __restrict out = sums;
          for (const Code code : CodesOf(group, block).subspan(first, rows)) {
            const double* __restrict terms = &tables_[group][TableRow(code) * width];
            for (size_t score = 0; score < width; ++score) *out++ += terms[score];
          }
        }
        for (size_t score = 0; score < width; ++score) {
          double* __restrict out = &block.output<double>(score)[first];
          for (size_t row = 0; row < rows; ++row) out[row] = sums[row * width + score];
        }
      });
    }
  }

  std::vector<double> intercepts_;
  std::vector<double> slopes_;
  std::vector<std::vector<double>> tables_;
};

}  // namespace

absl::StatusOr<Schema> PlanLinearModel(const fitted::LinearModel& model, const Schema& input,
                                       Plan& plan) {
  const size_t scores = model.intercepts_size();
  if (scores == 0) return InputError("it has no intercepts");
  RETURN_IF_ERROR(
      CheckCount("coefficients", model.coefficients_size(), scores * FeatureCount(input)));
  for (const Field& field : input) {
    if (field.kind != FieldKind::kIndicators) RETURN_IF_ERROR(CheckKind(field, FieldKind::kNumber));
  }
  const Field score = DerivedField("score", FieldKind::kNumber, input);
  Terms terms(model, input);
  if (scores == 1) return PlanOneScore(std::move(terms), score, plan);
  Schema inputs = terms.numbers;
  inputs.insert(inputs.end(), terms.groups.begin(), terms.groups.end());
  return plan.Add(inputs, Schema(scores, score), ManyScores(std::move(terms)),
                  kNanosecondsPerTerm * scores * (input.size() + 1));
}

}  // namespace tabserve
