#include "tabserve/csv/columns/dictionary.h"

#include <algorithm>
#include <cstring>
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

uint32_t Hash(absl::string_view text, uint64_t head, uint64_t tail) {
  for (size_t at = 8; at + 8 < text.size(); at += 16) {
    head =
        Mix(head ^ Load(text.data() + at), Load(text.data() + std::min(at + 8, text.size() - 8)));
  }
  return Mix(head, tail + text.size()) * 0x9E3779B97F4A7C15 >> 32;
}

bool IsText(absl::string_view text) {
  uint8_t unusual = 0;
  for (const char letter : text) unusual |= letter | (letter - 1);
  return unusual < 0x80 || (text.find('\0') == absl::string_view::npos && IsUtf8(text));
}

}  // namespace

void CodeIndex::Reset(size_t count) { slots_.assign(2 * count + 64, Slot()); }

void CodeIndex::Reserve(size_t count) {
  if (4 * count < 3 * slots_.size()) return;
  const std::vector<Slot> old = std::exchange(slots_, {});
  slots_.resize(std::max(2 * old.size(), 2 * count + 64));
  for (const Slot slot : old) {
    if (slot.code != kMissingCode) FindOrAdd(slot.hash, slot.code, [](Code) { return false; });
  }
}

void CellCoder::Encode(Cells cells, CodedCells& coded) {
  index_.Reset(cells.size());
  keys_.clear();
  hashes_.clear();
  coded.codes.resize(cells.size());
  Code next = 0;
  for (size_t row = 0; row < cells.size(); ++row) {
    const absl::string_view text = cells[row];
    const auto [head, tail] = Ends(text);
    const Key key{head, tail, text};
    const uint32_t hash = Hash(text, head, tail);
    const Code code = index_.FindOrAdd(hash, next, [&](Code known) {
      const Key& other = keys_[known];
      return other.head == key.head && other.tail == key.tail && other.text.size() == text.size() &&
             (text.size() <= 16 || other.text == text);
    });
    coded.codes[row] = code;
    if (code == next) {
      keys_.push_back(key);
      hashes_.push_back(hash);
      ++next;
    }
  }
  ListValues(coded);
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
    uint32_t hash = hashes_[code];
    if (text.size() != keys_[code].text.size()) {
      const auto [head, tail] = Ends(text);
      hash = Hash(text, head, tail);
    }
    coded.values.push_back({text, hash});
    if (!coded.invalid_row && !IsText(text)) {
      coded.invalid_row =
          std::ranges::find(coded.codes, static_cast<Code>(code)) - coded.codes.begin();
    }
  }
}

void DictionaryBuilder::Append(const CodedCells& coded, Table::Column& column) {
  constexpr size_t kLookAhead = 8;
  std::vector<std::string>& dictionary = column.dictionary;
  index_.Reserve(dictionary.size() + coded.values.size());
  translation_.assign(coded.values.size(), kMissingCode);
  for (size_t i = 0; i < coded.values.size(); ++i) {
    if (i + kLookAhead < coded.values.size()) index_.Prefetch(coded.values[i + kLookAhead].hash);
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
