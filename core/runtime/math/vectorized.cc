#include "tabserve/runtime/math/vectorized.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/runtime/math/vectorized.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

int CountBits() { return static_cast<int>(8 * hn::Lanes(hn::ScalableTag<uint8_t>())); }

}  // namespace
}  // namespace tabserve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve {

HWY_EXPORT(CountBits);

int VectorBits() { return HWY_DYNAMIC_DISPATCH(CountBits)(); }

}  // namespace tabserve
#endif
