#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/derived.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewDerive(const spec::Derive& settings, const Schema& input,
                                     PreviewContext& context);
absl::StatusOr<StepFit> FitDerive(const spec::Derive& settings, const Dataset& data,
                                  const FitContext& context);

absl::StatusOr<Schema> PreviewRegexExtract(const spec::RegexExtract& settings, const Schema& input,
                                           PreviewContext& context);
absl::StatusOr<StepFit> FitRegexExtract(const spec::RegexExtract& settings, const Dataset& data,
                                        const FitContext& context);

absl::StatusOr<Schema> PreviewDatetimeParts(const spec::DatetimeParts& settings,
                                            const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitDatetimeParts(const spec::DatetimeParts& settings, const Dataset& data,
                                         const FitContext& context);

}  // namespace tabserve
