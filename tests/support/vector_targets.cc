#include "tests/support/vector_targets.h"

#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace tabserve::testing {

void ForEachVectorTarget(absl::FunctionRef<void()> check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace tabserve::testing
