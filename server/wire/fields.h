// Walking protobuf messages in place, for the decoders in this folder. Protozero throws on a
// malformed message; CatchMalformed is the boundary.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "protozero/pbf_reader.hpp"

#include "tabserve/server/wire/request.h"

namespace tabserve::server {

using protozero::pbf_reader;
using WireType = protozero::pbf_wire_type;

// Values of pbf_reader::tag_and_type(). A known field of another wire type is an unknown field.
constexpr uint32_t Delimited(uint32_t field) {
  return protozero::tag_and_type(field, WireType::length_delimited);
}
constexpr uint32_t Varint(uint32_t field) {
  return protozero::tag_and_type(field, WireType::varint);
}
constexpr uint32_t Fixed64(uint32_t field) {
  return protozero::tag_and_type(field, WireType::fixed64);
}

inline pbf_reader ReaderOf(absl::string_view message) { return {message.data(), message.size()}; }

inline absl::string_view TakeBytes(pbf_reader& reader) {
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

template <typename Decode>
absl::Status CatchMalformed(Decode decode) {
  try {
    return decode();
  } catch (const protozero::exception&) {
    return absl::InvalidArgumentError("the request is not a valid protobuf message.");
  }
}

// Consumes and returns the field at the start of `message`, if it is delimited and has one byte of
// tag and one of length, as nearly all have. The field's number is below 16. The request is padded,
// so those two bytes can be read before they are known to be the message's.
inline std::optional<absl::string_view> TakeShortField(absl::string_view& message, uint32_t field) {
  const char* const start = message.data();
  const size_t size = static_cast<uint8_t>(start[1]);
  if (start[0] != static_cast<char>(Delimited(field)) || size >= 0x80 ||
      size + 2 > message.size()) {
    return std::nullopt;
  }
  message.remove_prefix(size + 2);
  return absl::string_view(start + 2, size);
}

// Calls `take_text` with each text of the field, whose number is below 16, and `take_other` with a
// reader that stands at any other field, which it must consume.
template <typename TakeText, typename TakeOther>
void WalkTexts(absl::string_view message, uint32_t field, TakeText take_text,
               TakeOther take_other) {
  while (!message.empty()) {
    if (const auto text = TakeShortField(message, field)) [[likely]] {
      take_text(*text);
      continue;
    }
    pbf_reader reader = ReaderOf(message);
    reader.next();
    if (reader.tag_and_type() == Delimited(field)) {
      take_text(TakeBytes(reader));
    } else {
      take_other(reader);
    }
    message.remove_prefix(message.size() - reader.length());
  }
}

// Calls `take` with each piece of the message that holds the path's field.
template <typename Take>
void ForEachHolder(const FieldPath& path, Take take) {
  if (path.container == 0) return take(path.message);
  for (pbf_reader reader = ReaderOf(path.message); reader.next();) {
    if (reader.tag_and_type() == Delimited(path.container)) {
      take(TakeBytes(reader));
    } else {
      reader.skip();
    }
  }
}

template <typename Take>
void ForEachText(const FieldPath& path, Take take) {
  ForEachHolder(path, [&](absl::string_view holder) {
    WalkTexts(holder, path.field, take, [](pbf_reader& reader) { reader.skip(); });
  });
}

// Consumes a field of numbers whose wire type is `type` when they are not packed, and returns them
// as if they were.
inline absl::string_view TakeRun(pbf_reader& reader, WireType type) {
  if (reader.wire_type() == WireType::length_delimited) return TakeBytes(reader);
  const bool matches = reader.wire_type() == type;
  const protozero::data_view rest = reader.data();
  reader.skip();
  return {rest.data(), matches ? rest.size() - reader.length() : 0};
}

template <typename Take>
void ForEachRun(const FieldPath& path, WireType type, Take take) {
  ForEachHolder(path, [&](absl::string_view holder) {
    for (pbf_reader reader = ReaderOf(holder); reader.next(path.field);) {
      take(TakeRun(reader, type));
    }
  });
}

// How many numbers a run holds.
inline size_t CountRun(absl::string_view run, WireType type) {
  if (type == WireType::varint) {
    if (!run.empty() && (run.back() & 0x80) != 0) throw protozero::end_of_buffer_exception();
    uint8_t high_bits = 0;
    for (const char byte : run) high_bits |= byte & 0x80;
    if (high_bits == 0) return run.size();
    return std::ranges::count_if(run, [](char byte) { return (byte & 0x80) == 0; });
  }
  const size_t width = type == WireType::fixed64 ? 8 : 4;
  if (run.size() % width != 0) throw protozero::end_of_buffer_exception();
  return run.size() / width;
}

inline size_t CountNumbers(const FieldPath& path, WireType type) {
  size_t count = 0;
  ForEachRun(path, type, [&](absl::string_view run) { count += CountRun(run, type); });
  return count;
}

template <typename Take>
void ForEachVarintIn(absl::string_view run, Take take) {
  const char* const end = run.data() + run.size();
  for (const char* next = run.data(); next != end;) take(protozero::decode_varint(&next, end));
}

template <typename Take>
void ForEachVarint(const FieldPath& path, Take take) {
  ForEachRun(path, WireType::varint, [&](absl::string_view run) { ForEachVarintIn(run, take); });
}

}  // namespace tabserve::server
