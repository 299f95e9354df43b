#include "tabserve/runtime/trees/sweep.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/runtime/trees/sweep.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::trees::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Labels = hn::CappedTag<uint8_t, 64>;
using Bytes = hn::RebindToSigned<Labels>;
using LabelVector = hn::Vec<Labels>;

// The label that a row must have to be relabelled by `step`, given its byte.
HWY_INLINE LabelVector WantedLabels(const Step& step, const int8_t* bytes) {
  const Labels d;
  const auto index =
      hn::BitCast(d, hn::SaturatedSub(hn::LoadU(Bytes(), bytes), hn::Set(Bytes(), step.bias)));
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(d, hn::GetLane(index) < 0x80 ? step.labels[hn::GetLane(index) & 0xF] : 0);
#elif HWY_ARCH_X86
  // The shuffle of x86 ignores bits 4 to 6 by itself.
  return hn::TableLookupBytesOr0(hn::LoadDup128(d, step.labels.data()), index);
#else
  return hn::TableLookupBytesOr0(hn::LoadDup128(d, step.labels.data()),
                                 hn::And(index, hn::Set(d, 0x8F)));
#endif
}

HWY_INLINE LabelVector Relabel(const Step& step, const int8_t* bytes, LabelVector labels) {
  return hn::IfThenElse(hn::Eq(labels, WantedLabels(step, bytes)),
                        hn::Set(Labels(), step.new_label), labels);
}

// The labels stay in registers for the whole crown. Returns the number of rows that they cover.
template <class... Vectors>
HWY_INLINE size_t SweepVectors(std::span<const Step> steps, const int8_t* lanes, uint8_t* out,
                               Vectors... labels) {
  const size_t width = hn::Lanes(Labels());
  for (const Step& step : steps) {
    const int8_t* bytes = lanes + step.lane_offset;
    ((labels = Relabel(step, bytes, labels), bytes += width), ...);
  }
  ((hn::StoreU(labels, Labels(), out), out += width), ...);
  return sizeof...(labels) * width;
}

void SweepStrip(const Crowns& crowns, std::span<const Crown> trees, const int8_t* lanes,
                size_t rows, uint8_t* labels) {
  const size_t width = hn::Lanes(Labels());
  const LabelVector one = hn::Set(Labels(), 1);
  for (const Crown& crown : trees) {
    const std::span steps(crowns.steps.data() + crown.first_step,
                          crown.end_step - crown.first_step);
    for (size_t row = 0; row < rows;) {
      const int8_t* in = lanes + row;
      uint8_t* out = labels + row;
      if (rows - row > 4 * width) {
        row += SweepVectors(steps, in, out, one, one, one, one, one, one, one, one);
      } else if (rows - row > width) {
        row += SweepVectors(steps, in, out, one, one, one, one);
      } else {
        row += SweepVectors(steps, in, out, one);
      }
    }
    labels += kStripRows;
  }
}

// The compiler vectorizes these loops for each target.
void FillStrip(const Crowns& crowns, const Block& block, RowRange rows, int8_t* lanes) {
  int32_t ranks[kStripRows];
  for (const RankedField& ranked : crowns.ranked_fields) {
    ranked.ranks.Rank(block.input<double>(ranked.field).subspan(rows.first, rows.count), -1, ranks);
    for (const auto [offset, first_rank, missing_passes] : ranked.lanes) {
      int8_t* HWY_RESTRICT bytes = lanes + offset;
      const int missing = missing_passes ? NumberLane::kThresholds : 0;
      for (size_t row = 0; row < rows.count; ++row) {
        const int rank = HWY_MIN(HWY_MAX(ranks[row] - first_rank, 0), NumberLane::kThresholds);
        bytes[row] = static_cast<int8_t>((ranks[row] < 0 ? missing : rank) + INT8_MIN);
      }
    }
  }
  for (const auto [offset, field, first_place] : crowns.code_lanes) {
    const Code* HWY_RESTRICT codes = block.input<Code>(field).data() + rows.first;
    int8_t* HWY_RESTRICT bytes = lanes + offset;
    for (size_t row = 0; row < rows.count; ++row) {
      const uint32_t place = PlaceOf(codes[row]) - first_place;
      bytes[row] = static_cast<int8_t>(place < CodeLane::kPlaces ? place : -1);
    }
  }
}

}  // namespace
}  // namespace tabserve::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve::trees {

HWY_EXPORT(FillStrip);
HWY_EXPORT(SweepStrip);

void FillLanes(const Crowns& crowns, const Block& block, RowRange rows, int8_t* lanes) {
  HWY_DYNAMIC_DISPATCH(FillStrip)(crowns, block, rows, lanes);
}

void Sweep(const Crowns& crowns, std::span<const Crown> trees, const int8_t* lanes, size_t rows,
           uint8_t* labels) {
  HWY_DYNAMIC_DISPATCH(SweepStrip)(crowns, trees, lanes, rows, labels);
}

}  // namespace tabserve::trees
#endif
