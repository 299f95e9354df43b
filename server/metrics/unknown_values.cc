#include "tabserve/server/metrics/unknown_values.h"

#include <algorithm>
#include <tuple>

namespace tabserve::server {

void UnknownValues::Add(std::span<const Batch::UnknownValue> values) {
  if (values.empty()) return;
  const size_t capacity = std::max<size_t>(8 * listed_, 64);
  const std::lock_guard lock(mutex_);
  for (const Batch::UnknownValue& value : values) {
    auto& counts = columns_[value.column];
    ++counts[value.text];
    if (counts.size() <= capacity) continue;
    for (auto& entry : counts) --entry.second;
    absl::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
  }
}

std::map<int, std::vector<UnknownValues::Value>> UnknownValues::Commonest() const {
  std::map<int, std::vector<Value>> result;
  const std::lock_guard lock(mutex_);
  for (const auto& [column, counts] : columns_) {
    for (const auto& [text, count] : counts) result[column].push_back({text, count});
  }
  for (auto& [column, values] : result) {
    std::ranges::sort(values, [](const Value& a, const Value& b) {
      return std::tie(b.count, a.text) < std::tie(a.count, b.text);
    });
    values.resize(std::min(values.size(), listed_));
  }
  return result;
}

}  // namespace tabserve::server
