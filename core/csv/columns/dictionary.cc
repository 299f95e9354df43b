#include "tabserve/csv/columns/dictionary.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "tabserve/base/text.h"

namespace tabserve::csv {
namespace {

uint64_t Load(const char* bytes) {
  uint64_t word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

uint64_t Mix(uint64_t a, uint64_t b) {
  const __uint128_t product =
      static_cast<__uint128_t>(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD6E8FEB86659FD93);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// The first and the last eight bytes. Eight must be readable after a shorter text.
std::pair<uint64_t, uint64_t> Ends(absl::string_view text) {
  static constexpr uint64_t kMasks[] = {0,           0xFF,         0xFFFF,         0xFFFFFF,
                                        0xFFFFFFFF,  0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF,
                                        ~uint64_t{0}};
  const size_t covered = std::min<size_t>(text.size(), 8);
  return {Load(text.data()) & kMasks[covered],
          Load(text.data() + text.size() - covered) & kMasks[covered]};
}

[[gnu::always_inline]] inline uint32_t Hash(absl::string_view text, uint64_t head, uint64_t tail) {
  for (size_t at = 8; at + 8 < text.size(); at += 16) {
    head =
        Mix(head ^ Load(text.data() + at), Load(text.data() + std::min(at + 8, text.size() - 8)));
  }
  return Mix(head, tail + text.size()) * 0x9E3779B97F4A7C15 >> 32;
}

// For texts of one size whose ends are equal.
bool HaveEqualMiddles(absl::string_view a, absl::string_view b) {
  uint64_t difference = 0;
  for (size_t at = 8; at + 8 < a.size(); at += 8)
    difference |= Load(a.data() + at) ^ Load(b.data() + at);
  return difference == 0;
}

bool IsText(absl::string_view text) {
  // Has a high bit if some byte has one or is zero. Bytes past the end only cost a closer look.
  uint64_t unusual = 0;
  for (size_t at = 0; at < text.size(); at += 8) {
    const uint64_t word = Load(text.data() + at);
    unusual |= word | (word - 0x0101010101010101);
  }
  return (unusual & 0x8080808080808080) == 0 ||
         (text.find('\0') == absl::string_view::npos && IsUtf8(text));
}

}  // namespace

void CodeIndex::Reset(size_t count) { slots_.assign(2 * count + 64, Slot()); }

void CodeIndex::Reserve(size_t count) {
  if (4 * count < 3 * slots_.size()) return;
  const std::vector<Slot> old = std::exchange(slots_, {});
  slots_.resize(2 * count + 64);
  for (const Slot slot : old) {
    if (slot.code != kMissingCode) FindOrAdd(slot.hash, slot.code, [](Code) { return false; });
  }
}

void CellCoder::Encode(Cells cells, CodedCells& coded) {
  keys_.clear();

  coded.codes.resize(cells.size());
  if (coded.chunks_unmerged > 0) {
    --coded.chunks_unmerged;
    std::iota(coded.codes.begin(), coded.codes.end(), 0);
    for (size_t row = 0; row < cells.size(); ++row) keys_.push_back({.text = cells[row]});
  } else {
    MergeEqualCells(cells, coded);
    // Where few cells repeat within a chunk, finding them costs more than it saves.
    if (cells.size() > 500 && 5 * keys_.size() > 4 * cells.size()) coded.chunks_unmerged = 15;
  }
  ListValues(coded);
}

void CellCoder::MergeEqualCells(Cells cells, CodedCells& coded) {
  // A sparse index has few collisions, and the last chunk tells how large that is.
  index_.Reset(coded.values.empty() ? cells.size()
                                    : std::min(2 * cells.size(), 8 * coded.values.size()));
  Code next = 0;
  for (size_t row = 0; row < cells.size(); ++row) {
    const absl::string_view text = cells[row];
    const auto [head, tail] = Ends(text);
    const Key key{head, tail, text};
    const uint32_t hash = Hash(text, head, tail);
    const Code code = index_.FindOrAdd(hash, next, [&](Code known) {
      const Key& other = keys_[known];
      return other.head == key.head && other.tail == key.tail && other.text.size() == text.size() &&
             HaveEqualMiddles(other.text, text);
    });
    coded.codes[row] = code;
    if (code == next) {
      keys_.push_back(key);

      index_.Reserve(++next);
    }
  }
}

void CellCoder::ListValues(CodedCells& coded) {
  size_t most_bytes = kPadding;
  for (const Key& key : keys_) most_bytes += key.text.size();
  coded.unescaped.resize(most_bytes);
  char* free_space = coded.unescaped.data();
  coded.values.clear();
  coded.invalid_row.reset();
  for (size_t code = 0; code < keys_.size(); ++code) {
    absl::string_view text = CellText(keys_[code].text, scratch_);
    if (text.data() == scratch_.data()) {
      text = {free_space, scratch_.copy(free_space, text.size())};
      free_space += text.size();
    }
    const auto [head, tail] = Ends(text);
    coded.values.push_back({text, Hash(text, head, tail)});
    if (!coded.invalid_row && !IsText(text)) {
      coded.invalid_row =
          std::ranges::find(coded.codes, static_cast<Code>(code)) - coded.codes.begin();
    }
  }
}

// A lookup in a large dictionary misses the cache three times, each waiting for the last. Done for
// all values in turn, the misses overlap.
void DictionaryBuilder::Prefetch(const CodedCells& coded,
                                 const std::vector<std::string>& dictionary) {
  for (size_t i = 0; i < coded.values.size(); ++i)
    translation_[i] = index_.Peek(coded.values[i].hash);
  for (const Code code : translation_) {
    const std::string& text = dictionary[std::max(code, 0)];
    __builtin_prefetch(text.data());
    __builtin_prefetch(text.data() + text.size());
  }
}

void DictionaryBuilder::Append(const CodedCells& coded, Table::Column& column) {
  std::vector<std::string>& dictionary = column.dictionary;
  const size_t most = dictionary.size() + coded.values.size();
  const size_t rows = column.codes.size() + coded.codes.size();
  // A column of ids will have a value for each of the rows that there is room for.
  if (most > 10'000 && most > rows - rows / 100) index_.Reserve(column.codes.capacity() * 3 / 4);
  index_.Reserve(most);
  if (most > dictionary.capacity()) {
    // Growing in step with the codes spares the copies, during which the memory is needed twice.
    dictionary.reserve(most * std::clamp<size_t>(column.codes.capacity() / rows + 1, 2, 32));
  }
  translation_.resize(coded.values.size());
  if (dictionary.size() > 2000) Prefetch(coded, dictionary);
  for (size_t i = 0; i < coded.values.size(); ++i) {
    translation_[i] = kMissingCode;
    const absl::string_view text = coded.values[i].text;
    if (text.empty()) continue;
    const auto next = static_cast<Code>(dictionary.size());
    translation_[i] = index_.FindOrAdd(coded.values[i].hash, next,
                                       [&](Code known) { return dictionary[known] == text; });
    if (translation_[i] != next) continue;
    dictionary.emplace_back(text);
    text_bytes_ += sizeof(std::string) + text.size();
  }
  const size_t start = column.codes.size();
  column.codes.resize(start + coded.codes.size());
  std::ranges::transform(coded.codes, column.codes.data() + start,
                         [&](Code code) { return translation_[code]; });
}

}  // namespace tabserve::csv
