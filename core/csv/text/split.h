// Finds where cells and rows end, 64 bytes at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "tabserve/base/buffer.h"

namespace tabserve::csv {

// This many bytes must be readable after any text that is split, and so after each of its cells.
inline constexpr size_t kPadding = 72;

struct Splits {
  // The offsets of the delimiters, CRs and LFs outside quotes, after a first entry of -1. Cell i,
  // from 1, lies between entries i - 1 and i. So CRLF ends a row and then an empty one.
  Buffer<uint32_t> cell_ends;
  // Each row's last cell.
  Buffer<uint32_t> row_ends;
  // The offsets of the CRs and LFs inside quotes.
  std::vector<uint32_t> quoted_breaks;
  // The offsets of closing quotes that more of their cell follows.
  std::vector<uint32_t> early_closings;
  bool ends_in_quotes = false;

  absl::string_view Cell(const char* text, size_t cell) const {
    const uint32_t begin = cell_ends[cell - 1] + 1;
    return {text + begin, cell_ends[cell] - begin};
  }
};

// `text` starts at the start of a row. A quote opens only at the start of a cell, spaces aside;
// any other, as in 5'11", is an ordinary character.
void Split(absl::string_view text, char delimiter, Splits& splits);

// Whether the CR or LF at `letter` is the last byte of a line.
inline bool EndsLine(const char* letter) { return letter[0] == '\n' || letter[1] != '\n'; }

// What a cell holds: no spaces or quotes around it, and doubled quotes made single. The result
// points into `cell` or into `scratch`.
absl::string_view CellText(absl::string_view cell, std::string& scratch);

}  // namespace tabserve::csv
