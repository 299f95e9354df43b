// Reads the elements of a column in any of its encodings, as bool, integer, double or padded text.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "absl/strings/string_view.h"

#include "tabserve/runtime/cells.h"
#include "tabserve/server/wire/fields.h"
#include "tabserve/server/wire/request.h"

namespace tabserve::server {

static_assert(std::endian::native == std::endian::little, "both protocols are little-endian");

struct Float16 {
  uint16_t bits;

  explicit operator double() const {
    const int exponent = (bits >> 10) & 0x1F;
    const int fraction = bits & 0x3FF;
    const double sign = (bits & 0x8000) != 0 ? -1 : 1;
    if (exponent == 0) return sign * std::ldexp(fraction, -24);
    if (exponent < 0x1F) return sign * std::ldexp(fraction + 0x400, exponent - 25);
    return fraction == 0 ? sign * std::numeric_limits<double>::infinity() : kMissingNumber;
  }
};

struct Bfloat16 {
  uint16_t bits;

  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

template <typename Stored, typename Cell = Stored, typename Sink>
void ReadFixed(absl::string_view bytes, Sink& shared_sink) {
  // Here and below, a copy that nothing else can reach stays in registers.
  Sink sink = shared_sink;
  for (size_t i = 0, count = bytes.size() / sizeof(Stored); i < count; ++i) {
    Stored stored;
    std::memcpy(&stored, bytes.data() + i * sizeof(Stored), sizeof(Stored));
    sink.Put(static_cast<Cell>(stored));
  }
  shared_sink = sink;
}

// Returns whether `bytes` is exactly that many texts.
template <typename Sink>
bool ReadRawTexts(absl::string_view bytes, size_t count, Sink& shared_sink) {
  Sink sink = shared_sink;
  const char* next = bytes.data();
  const char* const end = next + bytes.size();
  for (; count > 0; --count) {
    // The request is padded, so the size can be read before it is known to be there.
    uint32_t size;
    std::memcpy(&size, next, sizeof(size));
    if (sizeof(size) + size > static_cast<size_t>(end - next)) break;
    sink.Put(absl::string_view(next + sizeof(size), size));
    next += sizeof(size) + size;
  }
  shared_sink = sink;
  return count == 0 && next == end;
}

template <typename Sink>
void ReadRawNumbers(Element element, absl::string_view bytes, Sink& sink) {
  switch (element) {
    case Element::kBool:
      return ReadFixed<uint8_t, bool>(bytes, sink);
    case Element::kInt8:
      return ReadFixed<int8_t>(bytes, sink);
    case Element::kInt16:
      return ReadFixed<int16_t>(bytes, sink);
    case Element::kInt32:
      return ReadFixed<int32_t>(bytes, sink);
    case Element::kInt64:
      return ReadFixed<int64_t>(bytes, sink);
    case Element::kUint8:
      return ReadFixed<uint8_t>(bytes, sink);
    case Element::kUint16:
      return ReadFixed<uint16_t>(bytes, sink);
    case Element::kUint32:
      return ReadFixed<uint32_t>(bytes, sink);
    case Element::kUint64:
      return ReadFixed<uint64_t>(bytes, sink);
    case Element::kFloat16:
      return ReadFixed<Float16, double>(bytes, sink);
    case Element::kBfloat16:
      return ReadFixed<Bfloat16, double>(bytes, sink);
    case Element::kFloat:
      return ReadFixed<float, double>(bytes, sink);
    default:
      return ReadFixed<double>(bytes, sink);
  }
}

template <typename Cell, typename Sink>
void ReadVarints(const FieldPath& path, Sink& sink) {
  ForEachVarint(path, [&](uint64_t bits) { sink.Put(static_cast<Cell>(bits)); });
}

template <typename Sink>
void ReadFieldNumbers(Element element, const FieldPath& path, Sink& sink) {
  const auto read_run = [&](absl::string_view run) { ReadRawNumbers(element, run, sink); };
  switch (element) {
    case Element::kBool:
      return ReadVarints<bool>(path, sink);
    case Element::kInt8:
    case Element::kInt16:
    case Element::kInt32:
      return ReadVarints<int32_t>(path, sink);
    case Element::kInt64:
      return ReadVarints<int64_t>(path, sink);
    case Element::kUint8:
    case Element::kUint16:
    case Element::kUint32:
      return ReadVarints<uint32_t>(path, sink);
    case Element::kUint64:
      return ReadVarints<uint64_t>(path, sink);
    case Element::kFloat:
      return ForEachRun(path, WireType::fixed32, read_run);
    default:
      return ForEachRun(path, WireType::fixed64, read_run);
  }
}

// Calls `sink.Put` with each of the column's `rows` cells. Returns false, perhaps after fewer, if
// raw texts turn out not to be that many. The column has no flaw and is not coded.
template <typename Sink>
bool ReadElements(const WireColumn& column, Sink& sink) {
  const bool is_raw = column.cells.field == 0;
  if (column.element == Element::kText) {
    if (is_raw) return ReadRawTexts(column.cells.message, column.rows, sink);
    ForEachText(column.cells, [&](absl::string_view text) { sink.Put(text); });
  } else if (is_raw) {
    ReadRawNumbers(column.element, column.cells.message, sink);
  } else {
    ReadFieldNumbers(column.element, column.cells, sink);
  }
  return true;
}

}  // namespace tabserve::server
