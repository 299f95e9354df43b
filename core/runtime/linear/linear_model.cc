#include "tabserve/runtime/linear/linear_model.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/runtime/math/product.h"
#include "tabserve/runtime/math/vectorized.h"

namespace tabserve {
namespace {

// Adds the intercept, then the numbers' terms, then one looked-up term for each group.
class LinearKernel {
 public:
  LinearKernel(const fitted::LinearModel& model, const Schema& input)
      : intercepts_(model.intercepts().begin(), model.intercepts().end()) {
    const size_t feature_count = FeatureCount(input);
    size_t feature = 0;
    for (size_t field = 0; field < input.size(); ++field) {
      const bool is_number = input[field].kind == FieldKind::kNumber;
      if (is_number) {
        numbers_.push_back(field);
      } else {
        groups_.push_back({field, terms_.size()});
        terms_.resize(terms_.size() + scores());
      }
      for (const size_t end = feature + input[field].width(); feature < end; ++feature) {
        for (size_t score = 0; score < scores(); ++score) {
          (is_number ? slopes_ : terms_)
              .push_back(model.coefficients(score * feature_count + feature));
        }
      }
    }
  }

  void operator()(const Block& block) const {
    if (scores() == 1) {
      Vectorized([&] { ComputeOneScore(block); });
    } else {
      ComputeManyScores(block);
    }
  }

 private:
  struct Group {
    size_t field;
    // Where its terms begin, with the zeros that stand for no indicator.
    size_t first_term;
  };

  size_t scores() const { return intercepts_.size(); }
  static size_t TermOf(Code code) { return std::max(code + 1, 0); }

  void ComputeOneScore(const Block& block) const {
    const size_t rows = block.rows();
    double* __restrict out = block.output<double>(0).data();
    std::fill_n(out, rows, intercepts_[0]);
    for (size_t i = 0; i < numbers_.size(); ++i) {
      const double* __restrict in = block.input<double>(numbers_[i]).data();
      const double slope = slopes_[i];
      for (size_t row = 0; row < rows; ++row) out[row] += slope * in[row];
    }
    for (const Group& group : groups_) {
      const Code* codes = block.input<Code>(group.field).data();
      const double* terms = &terms_[group.first_term];
      for (size_t row = 0; row < rows; ++row) out[row] += terms[TermOf(codes[row])];
    }
  }

  void ComputeManyScores(const Block& block) const {
    const size_t rows = block.rows();
    double* numbers = block.Scratch<double>(numbers_.size() * rows).data();
    for (size_t i = 0; i < numbers_.size(); ++i) {
      std::ranges::copy(block.input<double>(numbers_[i]), numbers + i * rows);
    }
    double* sums = block.Scratch<double>(scores() * rows).data();
    for (size_t score = 0; score < scores(); ++score) {
      std::fill_n(sums + score * rows, rows, intercepts_[score]);
    }
    AddProduct({.rows = scores(),
                .columns = rows,
                .depth = numbers_.size(),
                .left = slopes_.data(),
                .left_stride = 1,
                .left_column_stride = scores(),
                .right = numbers,
                .right_stride = rows,
                .out = sums,
                .out_stride = rows});
    size_t* offsets = block.Scratch<size_t>(rows).data();
    for (const Group& group : groups_) {
      std::ranges::transform(block.input<Code>(group.field), offsets,
                             [&](Code code) { return group.first_term + TermOf(code) * scores(); });
      for (size_t score = 0; score < scores(); ++score) {
        double* __restrict out = sums + score * rows;
        const double* terms = &terms_[score];
        for (size_t row = 0; row < rows; ++row) out[row] += terms[offsets[row]];
      }
    }
    for (size_t score = 0; score < scores(); ++score) {
      std::copy_n(sums + score * rows, rows, block.output<double>(score).data());
    }
  }

  std::vector<double> intercepts_;
  std::vector<size_t> numbers_;
  std::vector<Group> groups_;
  // Both hold, for each feature in turn, one value for each score.
  std::vector<double> slopes_;
  std::vector<double> terms_;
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
  return plan.Add(input, Schema(scores, DerivedField("score", FieldKind::kNumber, input)),
                  LinearKernel(model, input), 0.4 * scores * (input.size() + 1));
}

}  // namespace tabserve
