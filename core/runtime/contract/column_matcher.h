#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "tabserve/runtime/contract/contract.h"
#include "tabserve/runtime/contract/findings.h"

namespace tabserve {

// The contract's rules for column names. Reuse one to avoid allocation; one thread at a time.
//
//   matcher.Begin({.contract = &contract, .findings = &findings});
//   for (name : names) if (int column = matcher.Match(name); column != ColumnMatcher::kNone) ...
//   matcher.End();
class ColumnMatcher {
 public:
  // What it points to must last until End.
  struct Scope {
    const Contract* contract = nullptr;
    Findings* findings = nullptr;
    // Sorted names that are accepted and ignored besides the contract's own, such as those that
    // another version of the model knows.
    std::span<const std::string> tolerated;
    // Set if the names are one row's.
    std::optional<size_t> row;
  };

  // Not an empty optional, which GCC passes through memory at a cost of more than the match.
  static constexpr int kNone = -1;

  void Begin(const Scope& scope);
  // The contract's column of that name. kNone if the name is ignored, or is refused as unknown or
  // repeated.
  int Match(absl::string_view name) {
    // Most callers keep the contract's order, and one comparison is cheaper than a hash.
    if (matched_ < names_.size() && names_[matched_] == name && seen_[matched_] == 0) [[likely]] {
      seen_[matched_] = 1;
      return static_cast<int>(matched_++);
    }
    return LookUp(name);
  }
  // The same, and faster for names in no fixed order. The name must be padded: see kTextPadding.
  int MatchPadded(absl::string_view name) {
    const Code column = short_names_.Find(name);
    if (column < 0 || seen_[column] != 0) [[unlikely]]
      return LookUp(name);
    seen_[column] = 1;
    ++matched_;
    return column;
  }
  // Refuses each column that was not matched. Returns whether all were.
  bool End();

  bool matched(int column) const { return seen_[column] != 0; }

 private:
  int LookUp(absl::string_view name);
  void RefuseUnknown(absl::string_view name);

  Scope scope_;
  std::span<const std::string> names_;
  ShortTexts::View short_names_;
  // For each of the contract's columns, then each of its ignored ones.
  std::vector<uint8_t> seen_;
  size_t matched_ = 0;
};

}  // namespace tabserve
