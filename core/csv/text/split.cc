#include "tabserve/csv/text/split.h"

#include <bit>

#include "tabserve/base/text.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/csv/text/split.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::csv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Bit i is set if block[i] is `letter`.
HWY_INLINE uint64_t Find(const char* block, char letter) {
  const hn::CappedTag<uint8_t, 64> tag;
  uint64_t found = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < 64; i += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(block) + i);
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(bytes, hn::Set(tag, letter)), reinterpret_cast<uint8_t*>(&bits));
    found |= bits << i;
  }
  return found;
}

// Bit i is set if an odd number of the bits up to i are.
HWY_INLINE uint64_t RunningParity(uint64_t bits) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

// Follows the quotes from block to block.
class QuoteTracker {
 public:
  QuoteTracker(absl::string_view text, char delimiter, Splits& splits)
      : text_(text), delimiter_(delimiter), splits_(splits) {}

  bool is_inside() const { return inside_ != 0; }

  // Which bytes of the block at `base` are quoted.
  HWY_INLINE uint64_t Advance(size_t base, uint64_t quotes, uint64_t separators) {
    // If every quote stands at the edge of a cell or beside another, counting them is enough.
    uint64_t quoted = RunningParity(quotes) ^ inside_;
    const uint64_t edges = separators | quotes;
    const bool edge_before = base == 0 || IsSeparator(text_[base - 1]) || after_closing_ == base;
    const char after = text_.data()[base + 64];
    const bool edge_after = IsSeparator(after) || after == '"';
    if ((quotes & quoted & ~(edges << 1 | uint64_t{edge_before})) != 0 ||
        (quotes & ~quoted & ~(edges >> 1 | uint64_t{edge_after} << 63)) != 0) {
      quotes = DropOrdinaryQuotes(base, quotes);
      quoted = RunningParity(quotes) ^ inside_;
    }
    if ((quotes & ~quoted) >> 63) after_closing_ = base + 64;
    inside_ = 0 - (quoted >> 63);
    return quoted;
  }

 private:
  bool IsSeparator(char letter) const {
    return (letter == delimiter_) | (letter == '\n') | (letter == '\r');
  }
  bool IsPadding(char letter) const {
    return (letter == ' ' || letter == '\t') && letter != delimiter_;
  }

  bool StartsCell(size_t at) const {
    while (at > 0 && IsPadding(text_[at - 1])) --at;
    return at == 0 || IsSeparator(text_[at - 1]);
  }

  bool MayClose(size_t at) const {
    if (++at < text_.size() && text_[at] == '"') return true;
    while (at < text_.size() && IsPadding(text_[at])) ++at;
    return at == text_.size() || IsSeparator(text_[at]);
  }

  uint64_t DropOrdinaryQuotes(size_t base, uint64_t quotes) {
    bool inside = is_inside();
    for (uint64_t rest = quotes; rest != 0; rest &= rest - 1) {
      const size_t at = base + std::countr_zero(rest);
      if (inside) {
        if (!MayClose(at)) splits_.early_closings.push_back(at);
        after_closing_ = at + 1;
        inside = false;
      } else if (at == after_closing_ || StartsCell(at)) {
        inside = true;
      } else {
        quotes ^= rest & -rest;
      }
    }
    return quotes;
  }

  absl::string_view text_;
  char delimiter_;
  Splits& splits_;
  // All ones or all zeros.
  uint64_t inside_ = 0;
  // A quote here is the second of a doubled pair.
  size_t after_closing_ = 0;
};

// Writes offsets in batches, whether or not so many bits are left, to spare branches.
HWY_INLINE void WriteOffsets(uint64_t bits, uint32_t base, uint32_t* out) {
  constexpr int kBatch = 11;
  do {
#pragma GCC unroll 11
    for (int i = 0; i < kBatch; ++i) {
      // Allowing for a zero would bring the branch back.
      *out++ = base + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits | uint64_t{1} << 63);
      bits &= bits - 1;
    }
  } while (bits != 0);
}

void SplitBlocks(absl::string_view text, char delimiter, Splits& splits) {
  QuoteTracker tracker(text, delimiter, splits);
  size_t cells = 1;
  size_t rows = 0;
  for (size_t base = 0; base < text.size(); base += 64) {
    const char* block = text.data() + base;
    const size_t left = text.size() - base;
    const uint64_t in_text = left < 64 ? (uint64_t{1} << left) - 1 : ~uint64_t{0};
    uint64_t breaks = (Find(block, '\n') | Find(block, '\r')) & in_text;
    uint64_t separators = (Find(block, delimiter) & in_text) | breaks;
    if (const uint64_t quotes = Find(block, '"') & in_text; quotes != 0 || tracker.is_inside()) {
      const uint64_t quoted = tracker.Advance(base, quotes, separators);
      for (uint64_t rest = breaks & quoted; rest != 0; rest &= rest - 1) {
        splits.quoted_breaks.push_back(base + std::countr_zero(rest));
      }
      breaks &= ~quoted;
      separators &= ~quoted;
    }
    if (cells + 80 > splits.cell_ends.size()) splits.cell_ends.resize(2 * cells + 80);
    if (rows + 64 > splits.row_ends.size()) splits.row_ends.resize(2 * rows + 64);
    WriteOffsets(separators, base, &splits.cell_ends[cells]);
    // The first row's end is written whether or not there is one, since a branch would mispredict.
    do {
      splits.row_ends[rows] = cells + std::popcount(separators & (breaks - 1) & ~breaks);
      rows += breaks != 0;
      breaks &= breaks - 1;
    } while (breaks != 0);
    cells += std::popcount(separators);
  }
  splits.cell_ends.resize(cells);
  splits.row_ends.resize(rows);
  splits.ends_in_quotes = tracker.is_inside();
}

}  // namespace tabserve::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve::csv {
namespace {

HWY_EXPORT(SplitBlocks);

// TrimSpaces, sparing it the texts that start and end in ASCII.
[[gnu::always_inline]] inline absl::string_view Trim(absl::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
  return text.empty() || (is_plain(text.front()) && is_plain(text.back())) ? text
                                                                           : TrimSpaces(text);
}

}  // namespace

void Split(absl::string_view text, char delimiter, Splits& splits) {
  splits.cell_ends.resize(splits.cell_ends.capacity() + (splits.cell_ends.capacity() == 0));
  splits.row_ends.resize(splits.row_ends.capacity());
  splits.cell_ends[0] = -1;
  splits.quoted_breaks.clear();
  splits.early_closings.clear();
  HWY_DYNAMIC_DISPATCH(SplitBlocks)(text, delimiter, splits);
}

absl::string_view CellText(absl::string_view cell, std::string& scratch) {
  cell = Trim(cell);
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return cell;
  cell = Trim(cell.substr(1, cell.size() - 2));
  size_t quote = cell.find('"');
  if (quote == absl::string_view::npos) return cell;
  scratch.clear();
  for (; quote != absl::string_view::npos; quote = cell.find('"')) {
    scratch.append(cell.data(), quote + 1);
    cell.remove_prefix(quote + 1);
    if (!cell.empty() && cell.front() == '"') cell.remove_prefix(1);
  }
  return scratch.append(cell.data(), cell.size());
}

}  // namespace tabserve::csv
#endif
