#include "tabserve/runtime/output.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/runtime/math/elementary.h"
#include "tabserve/runtime/math/vectorized.h"
#include "tabserve/v1/fitted/output.pb.h"

namespace tabserve {
namespace {

using fitted::Output;
using Elementary = void (*)(std::span<const double>, std::span<double>);

template <typename Loops>
Kernel InWideVectors(Loops loops) {
  return [loops](const Block& block) { Vectorized([&] { loops(block); }); };
}

Field Apply(Elementary function, const Field& input, Plan& plan) {
  return plan.AddOne(input, input, [function](const Block& block) {
    function(block.input<double>(0), block.output<double>(0));
  });
}

absl::StatusOr<Answer> PlanValue(const Output& output, const Schema& scores, Plan& plan) {
  RETURN_IF_ERROR(CheckCount("scores", scores.size(), 1));
  if (output.link() != Output::IDENTITY && output.link() != Output::EXP) {
    return InputError("its link is not one for regression");
  }
  Field value = output.link() == Output::EXP ? Apply(Exp, scores[0], plan) : scores[0];
  if (output.target_transform() == Output::LOG) value = Apply(Exp, value, plan);
  if (output.target_transform() == Output::LOG1P) value = Apply(Expm1, value, plan);
  return Answer{.kind = AnswerKind::kValues, .outputs = {value}};
}

// Writes each row's shares, scaled to a sum of 1. A row of zeros becomes uniform.
template <typename SharesOf>
void WriteNormalized(const Block& block, size_t count, SharesOf shares_of) {
  const size_t rows = block.rows();
  double* __restrict sums = block.Scratch<double>(rows).data();
  std::fill_n(sums, rows, 0);
  for (size_t k = 0; k < count; ++k) {
    const double* __restrict in = shares_of(k);
    for (size_t row = 0; row < rows; ++row) sums[row] += in[row];
  }
  const double uniform = 1.0 / static_cast<double>(count);
  for (size_t k = 0; k < count; ++k) {
    const double* __restrict in = shares_of(k);
    double* __restrict out = block.output<double>(k).data();
    for (size_t row = 0; row < rows; ++row) {
      out[row] = sums[row] == 0 ? uniform : in[row] / sums[row];
    }
  }
}

Schema Normalize(const Schema& shares, Plan& plan) {
  Kernel scale = InWideVectors([count = shares.size()](const Block& block) {
    WriteNormalized(block, count, [&](size_t k) { return block.input<double>(k).data(); });
  });
  return plan.Add(shares, shares, std::move(scale));
}

Schema Softmax(const Schema& scores, Plan& plan) {
  Kernel softmax = InWideVectors([count = scores.size()](const Block& block) {
    const size_t rows = block.rows();
    const std::span<double> highest = block.Scratch<double>(rows);
    std::ranges::copy(block.input<double>(0), highest.begin());
    for (size_t k = 1; k < count; ++k) {
      const auto in = block.input<double>(k);
      for (size_t row = 0; row < rows; ++row) highest[row] = std::max(highest[row], in[row]);
    }
    // One call for all classes fills the vectors even when there is a single row.
    const std::span<double> odds = block.Scratch<double>(rows * count);
    for (size_t k = 0; k < count; ++k) {
      const auto in = block.input<double>(k);
      for (size_t row = 0; row < rows; ++row) odds[k * rows + row] = in[row] - highest[row];
    }
    Exp(odds, odds);
    WriteNormalized(block, count, [&](size_t k) { return &odds[k * rows]; });
  });
  return plan.Add(scores, scores, std::move(softmax), 4 * static_cast<double>(scores.size()));
}

absl::StatusOr<Field> Calibrate(const fitted::Calibrator& calibrator, const Field& score,
                                Plan& plan) {
  if (calibrator.has_sigmoid()) {
    const auto line = [slope = calibrator.sigmoid().slope(),
                       intercept = calibrator.sigmoid().intercept()](double x) {
      return slope * x + intercept;
    };
    return Apply(Sigmoid, plan.Map<double, double>(score, score, line), plan);
  }
  const auto& points = calibrator.isotonic();
  std::vector<double> xs(points.scores().begin(), points.scores().end());
  std::vector<double> ys(points.probabilities().begin(), points.probabilities().end());
  RETURN_IF_ERROR(CheckCount("calibrated probabilities", ys.size(), xs.size()));
  if (xs.empty() || !std::ranges::all_of(xs, [](double x) { return std::isfinite(x); }) ||
      std::ranges::adjacent_find(xs, std::greater_equal()) != xs.end()) {
    return InputError("its calibration has no increasing scores");
  }
  return plan.Map<double, double>(score, score, [xs = std::move(xs), ys = std::move(ys)](double x) {
    if (IsMissing(x)) return x;
    const size_t next = std::ranges::upper_bound(xs, x) - xs.begin();
    if (next == 0) return ys.front();
    if (next == xs.size()) return ys.back();
    const double along = (x - xs[next - 1]) / (xs[next] - xs[next - 1]);
    return ys[next - 1] + along * (ys[next] - ys[next - 1]);
  });
}

// One field for each score: with a single score, the second class's probability.
absl::StatusOr<Schema> PlanProbabilities(const Output& output, const Schema& scores, Plan& plan) {
  if (!output.calibrators().empty()) {
    RETURN_IF_ERROR(CheckCount("calibrators", output.calibrators_size(), scores.size()));
    Schema calibrated = scores;
    for (int k = 0; k < output.calibrators_size(); ++k) {
      ASSIGN_OR_RETURN(calibrated[k], Calibrate(output.calibrators(k), scores[k], plan));
    }
    return scores.size() == 1 ? calibrated : Normalize(calibrated, plan);
  }
  if (output.link() == Output::PROBABILITIES) return scores;
  if (output.link() == Output::SOFTMAX && scores.size() > 1) return Softmax(scores, plan);
  if (output.link() == Output::SIGMOID && scores.size() == 1) {
    return Schema{Apply(Sigmoid, scores[0], plan)};
  }
  return InputError("its link does not suit its classes");
}

// The general loop below compiles to a branch, which rows of mixed classes mispredict.
void ChooseBetweenTwo(const Block& block) {
  const auto first = block.input<double>(0);
  const auto second = block.input<double>(1);
  const auto labels = block.output<Code>(0);
  for (size_t row = 0; row < labels.size(); ++row) labels[row] = second[row] > first[row] ? 1 : 0;
}

Field Likeliest(const Schema& outputs, const Field& label, Plan& plan) {
  if (outputs.size() == 2) return plan.Add(outputs, {label}, ChooseBetweenTwo)[0];
  Kernel choose = InWideVectors([count = outputs.size()](const Block& block) {
    const size_t rows = block.rows();
    double* __restrict best = block.Scratch<double>(rows).data();
    // As wide as the merits, so that one comparison's mask serves both.
    double* __restrict chosen = block.Scratch<double>(rows).data();
    std::fill_n(chosen, rows, 0);
    std::ranges::copy(block.input<double>(0), best);
    for (Code k = 1; k < count; ++k) {
      const double* __restrict in = block.input<double>(k).data();
      for (size_t row = 0; row < rows; ++row) {
        const double before = best[row];
        chosen[row] = std::max(chosen[row], in[row] > before ? k : 0.0);
        best[row] = std::max(before, in[row]);
      }
    }
    std::copy_n(chosen, rows, block.output<Code>(0).data());
  });
  return plan.Add(outputs, {label}, std::move(choose))[0];
}

Field PlanLabel(const Output& output, const Schema& scores, const Schema& outputs, Plan& plan) {
  const Field label{.kind = FieldKind::kCategory};
  if (output.has_threshold()) {
    const bool is_margin = outputs.size() == 1;
    const Code positive = output.positive_class();
    const double sign = is_margin && positive == 0 ? -1 : 1;
    return plan.Map<double, Code>(outputs[is_margin ? 0 : positive], label,
                                  [=, threshold = output.threshold()](double x) {
                                    return sign * x >= threshold ? positive : 1 - positive;
                                  });
  }
  Schema merits = output.label_rule() == Output::LIKELIEST ? outputs : scores;
  if (output.label_rule() == Output::MOST_VOTES) {
    for (Field& merit : merits) {
      merit = plan.Map<double, double>(merit, merit, [](double x) { return std::round(x); });
    }
  }
  if (merits.size() > 1) return Likeliest(merits, label, plan);
  return plan.Map<double, Code>(merits[0], label,
                                [cut = output.label_cut()](double x) { return x > cut ? 1 : 0; });
}

template <size_t kFields>
void Interleave(const Program::Results& block, const Field* fields, double* __restrict out,
                size_t stride) {
  std::array<const double*, kFields> columns;
  for (size_t k = 0; k < kFields; ++k) columns[k] = block.cells<double>(fields[k]).data();
  for (size_t row = 0; row < block.rows(); ++row) {
#pragma GCC unroll 8
    for (size_t k = 0; k < kFields; ++k) out[row * stride + k] = columns[k][row];
  }
}

}  // namespace

Schema Answer::Fields() const {
  Schema fields = outputs;
  if (label) fields.push_back(*label);
  return fields;
}

void Answer::Prepare(size_t rows, Predictions& predictions) const {
  predictions.rows = rows;
  predictions.width = outputs.size();
  predictions.outputs.resize(rows * outputs.size());
  predictions.labels.resize(label ? rows : 0);
}

void Answer::Collect(const Program::Results& block, Predictions& predictions) const {
  const size_t width = outputs.size();
  double* const out = predictions.outputs.data() + block.first_row() * width;
  constexpr size_t kRun = 8;
  size_t k = 0;
  // Whole runs of a row are written at once, since the rows of a wide answer are far apart.
  for (; k + kRun <= width; k += kRun) Interleave<kRun>(block, &outputs[k], out + k, width);
  for (; k + 2 <= width; k += 2) Interleave<2>(block, &outputs[k], out + k, width);
  if (k < width) Interleave<1>(block, &outputs[k], out + k, width);
  if (label) {
    std::ranges::copy(block.cells<Code>(*label), predictions.labels.data() + block.first_row());
  }
}

absl::StatusOr<Answer> PlanOutput(const Output& output, const Schema& scores, Plan& plan) {
  for (const Field& score : scores) RETURN_IF_ERROR(CheckKind(score, FieldKind::kNumber));
  if (!Output::TargetTransform_IsValid(output.target_transform())) {
    return InputError("its target transform is of no known kind");
  }
  const size_t classes = output.classes_size();
  if (classes == 0) return PlanValue(output, scores, plan);

  if (classes == 1) return InputError("it has a single class");
  if (classes > 2 && output.has_threshold())
    return InputError("it has a threshold for many classes");
  RETURN_IF_ERROR(CheckIndex("class", output.positive_class(), classes));
  if (classes > 2 || scores.size() != 2) {
    RETURN_IF_ERROR(CheckCount("scores", scores.size(), classes == 2 ? 1 : classes));
  }
  Answer answer{.kind = AnswerKind::kScores, .outputs = scores};
  if (output.link() != Output::MARGINS || !output.calibrators().empty()) {
    answer.kind = AnswerKind::kProbabilities;
    ASSIGN_OR_RETURN(answer.outputs, PlanProbabilities(output, scores, plan));
    if (answer.outputs.size() == 1) {
      const Field second = answer.outputs[0];
      answer.outputs = {plan.Map<double, double>(second, second, [](double p) { return 1 - p; }),
                        second};
    }
  }
  answer.label = PlanLabel(output, scores, answer.outputs, plan);
  return answer;
}

}  // namespace tabserve
