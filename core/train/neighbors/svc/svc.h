#pragma once

#include <span>

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/neighbors.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewSvc(const spec::Svc& settings, const Schema& input,
                                  PreviewContext& context);
void FitSvc(std::span<const spec::Svc* const> family, const Dataset& data,
            const FitContext& context, ModelSink sink);

}  // namespace tabserve
