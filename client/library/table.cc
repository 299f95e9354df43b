#include "tabserve/client/table.h"

#include <algorithm>
#include <span>

#include "absl/container/flat_hash_map.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/v1/prediction.pb.h"

namespace tabserve::client {
namespace {

// Sends only the texts that these rows use, and each once if that halves their number.
void EncodeTexts(std::span<const std::string> dictionary, std::span<const int32_t> codes,
                 v1::Column& out) {
  const auto text_of = [&](int32_t code) { return code < 0 ? std::string() : dictionary[code]; };
  v1::Column::Coded coded;
  absl::flat_hash_map<int32_t, uint32_t> new_codes;
  for (const int32_t code : codes) {
    const auto [entry, is_new] = new_codes.try_emplace(code, new_codes.size());
    if (is_new) coded.add_dictionary(text_of(code));
    coded.add_codes(entry->second);
  }
  if (2 * new_codes.size() <= codes.size()) {
    *out.mutable_coded() = std::move(coded);
  } else {
    for (const int32_t code : codes) out.add_texts(text_of(code));
  }
}

}  // namespace

Table& Table::AddNumbers(std::string name, std::vector<double> numbers) {
  columns_.push_back({.name = std::move(name), .numbers = std::move(numbers)});
  return *this;
}

Table& Table::AddTexts(std::string name, const std::vector<std::string>& texts) {
  std::vector<std::string> dictionary;
  std::vector<int32_t> codes;
  absl::flat_hash_map<absl::string_view, int32_t> known;
  for (const std::string& text : texts) {
    const auto [entry, is_new] = known.try_emplace(text, known.size());
    if (is_new) dictionary.push_back(text);
    codes.push_back(entry->second);
  }
  return AddCoded(std::move(name), std::move(dictionary), std::move(codes));
}

Table& Table::AddCoded(std::string name, std::vector<std::string> dictionary,
                       std::vector<int32_t> codes) {
  columns_.push_back(
      {.name = std::move(name), .dictionary = std::move(dictionary), .codes = std::move(codes)});
  return *this;
}

absl::Status Table::Check() const {
  for (const Column& column : columns_) {
    if (column.size() != rows()) {
      return InputError("column ", Quote(column.name), " has ", Counted(column.size(), "row"),
                        ", but column ", Quote(columns_.front().name), " has ", rows(), ".");
    }
    if (!IsUtf8(column.name) || !std::ranges::all_of(column.dictionary, IsUtf8)) {
      return InputError("column ", Quote(column.name), " holds text that is not UTF-8.");
    }
    const int32_t highest = column.codes.empty() ? -1 : std::ranges::max(column.codes);
    if (highest >= std::ssize(column.dictionary)) {
      return InputError("column ", Quote(column.name), " has the code ", highest,
                        ", but its dictionary has ", Counted(column.dictionary.size(), "text"),
                        ".");
    }
  }
  return absl::OkStatus();
}

size_t Table::EndOfPart(size_t begin, size_t max_rows, size_t max_bytes) const {
  size_t end = begin;
  for (size_t bytes = 0; end < rows(); ++end) {
    for (const Column& column : columns_) {
      // A number's size also covers what protobuf puts around a text.
      bytes += sizeof(double);
      if (column.codes.empty() || column.codes[end] < 0) continue;
      bytes += column.dictionary[column.codes[end]].size();
    }
    if (end > begin && (bytes > max_bytes || end - begin >= max_rows)) break;
  }
  return end;
}

void Table::Encode(size_t begin, size_t end, v1::PredictRequest& request) const {
  for (const Column& column : columns_) {
    v1::Column& out = *request.add_columns();
    out.set_name(column.name);
    if (column.codes.empty()) {
      out.mutable_numbers()->Add(column.numbers.begin() + begin, column.numbers.begin() + end);
    } else {
      EncodeTexts(column.dictionary, std::span(column.codes).subspan(begin, end - begin), out);
    }
  }
}

}  // namespace tabserve::client
