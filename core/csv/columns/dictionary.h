// Turns cells into codes in two stages: each chunk on its own, in parallel, and then its few
// distinct values into the column's dictionary, in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "tabserve/base/buffer.h"
#include "tabserve/csv/text/rows.h"
#include "tabserve/runtime/table.h"

namespace tabserve::csv {

// A hash table of codes, whose keys the caller keeps. Unlike a general one it never hashes a key
// itself, so hashing can be done on other threads and is not repeated on growth.
class CodeIndex {
 public:
  // Empties the index, and makes room for `count` codes.
  void Reset(size_t count);
  void Reserve(size_t count);
  // The code in the place where a search for `hash` starts, which may be kMissingCode.
  Code Peek(uint32_t hash) const { return slots_[Home(hash)].code; }
  size_t bytes() const { return slots_.size() * sizeof(Slot); }

  // The code for which `is_match` holds. If there is none, adds `next` and returns that.
  template <typename IsMatch>
  Code FindOrAdd(uint32_t hash, Code next, IsMatch is_match) {
    for (size_t at = Home(hash);; at = at + 1 == slots_.size() ? 0 : at + 1) {
      Slot& slot = slots_[at];
      if (slot.code == kMissingCode) return (slot = {hash, next}).code;
      if (slot.hash == hash && is_match(slot.code)) return slot.code;
    }
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    Code code = kMissingCode;
  };

  size_t Home(uint32_t hash) const { return hash * slots_.size() >> 32; }

  std::vector<Slot> slots_;
};

// One column of one chunk.
struct CodedCells {
  struct Value {
    // As CellText gives it, so two values may be equal. It points into the chunk or `unescaped`.
    absl::string_view text;
    uint32_t hash;
  };

  // Positions in `values`.
  Buffer<Code> codes;
  std::vector<Value> values;
  Buffer<char> unescaped;
  // The first row that is not UTF-8 text.
  std::optional<size_t> invalid_row;
  // For how many more chunks each cell is to be listed as a value of its own.
  int chunks_unmerged = 0;
};

// Scratch memory for one thread.
class CellCoder {
 public:
  // What `coded` holds from the same column's last chunk guides the work.
  void Encode(Cells cells, CodedCells& coded);

 private:
  // A text of up to 16 bytes is all in `head` and `tail`.
  struct Key {
    uint64_t head;
    uint64_t tail;
    absl::string_view text;
  };

  void MergeEqualCells(Cells cells, CodedCells& coded);
  void ListValues(CodedCells& coded);

  CodeIndex index_;
  std::vector<Key> keys_;

  std::string scratch_;
};

// Builds one column's codes and dictionary. An empty cell is missing; markers are left as values.
class DictionaryBuilder {
 public:
  void Append(const CodedCells& coded, Table::Column& column);
  // The memory that the dictionary and its index take.
  size_t bytes() const { return text_bytes_ + index_.bytes(); }

 private:
  void Prefetch(const CodedCells& coded, const std::vector<std::string>& dictionary);

  CodeIndex index_;
  // For each of a chunk's values, its code in the column.
  std::vector<Code> translation_;
  size_t text_bytes_ = 0;
};

}  // namespace tabserve::csv
