// The learners of linear models.
#pragma once

#include <span>

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/linear.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewLogisticRegression(const spec::LogisticRegression& settings,
                                                 const Schema& input, PreviewContext& context);
void FitLogisticRegression(std::span<const spec::LogisticRegression* const> family,
                           const Dataset& data, const FitContext& context, ModelSink sink);

absl::StatusOr<Schema> PreviewRidge(const spec::Ridge& settings, const Schema& input,
                                    PreviewContext& context);
void FitRidge(std::span<const spec::Ridge* const> family, const Dataset& data,
              const FitContext& context, ModelSink sink);

absl::StatusOr<Schema> PreviewLinearRegression(const spec::LinearRegression& settings,
                                               const Schema& input, PreviewContext& context);
void FitLinearRegression(std::span<const spec::LinearRegression* const> family, const Dataset& data,
                         const FitContext& context, ModelSink sink);

}  // namespace tabserve
