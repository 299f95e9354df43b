// What checking some rows against a contract turned up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace tabserve {

// A reason to refuse.
struct Violation {
  enum Reason : uint8_t {
    kMissingColumn,
    kUnknownColumn,
    kRepeatedColumn,
    kLengthMismatch,
    kWrongType,
    kNotFinite,
    kNullNotAllowed,
    kUnknownCategory,
  };
  static constexpr int kReasonCount = kUnknownCategory + 1;

  Reason reason;
  // Printable. Empty if the problem is not one column's.
  std::string column;
  std::optional<size_t> row;
  // What was found and what to do. It may quote the caller's value, so it is never logged.
  std::string description;
};

// "missing_column" and so on, as in the metrics.
absl::string_view ReasonName(Violation::Reason reason);

// How often something was seen in a column.
struct Tally {
  size_t count = 0;
  size_t first_row = 0;

  void Add(size_t row) {
    if (count++ == 0) first_row = row;
  }
};

class Findings {
 public:
  // Cells that are answered, but worth knowing of.
  struct Oddities {
    Tally unknown;
    Tally missing;
    Tally out_of_range;
  };

  // The violations of one reason in one column. Unlike a Violation, it holds none of the caller's
  // text: unknown columns are all one cause, with no name.
  struct Cause {
    Violation::Reason reason;
    std::string column;
    size_t count = 0;
  };

  // Violations past this many are counted but not described.
  static constexpr size_t kMaxDescribed = 20;

  // Forgets everything, and makes room for the oddities of that many names.
  void Reset(size_t reported_names);

  // One for each of the contract's reported names.
  std::span<Oddities> oddities() { return oddities_; }
  std::span<const Oddities> oddities() const { return oddities_; }

  // `describe` is called only if the description will be kept.
  void Refuse(Violation::Reason reason, absl::string_view column, std::optional<size_t> row,
              absl::FunctionRef<std::string()> describe);

  bool refused() const { return !violations_.empty(); }
  std::span<const Violation> violations() const { return violations_; }
  // These cover every violation, described or not.
  std::span<const Cause> causes() const { return causes_; }

  // Whether some violation is not one row's, so that no row can be answered.
  bool refused_whole() const { return refused_whole_; }
  bool IsRefused(size_t row) const { return row < row_causes_.size() && row_causes_[row] >= 0; }
  // The cause of the row's first violation, or null if it has none.
  const Cause* CauseOf(size_t row) const {
    return IsRefused(row) ? &causes_[row_causes_[row]] : nullptr;
  }

  // OK, or INVALID_ARGUMENT listing up to `most` violations. `name_row` words a row, as "row 3" or
  // "line 5".
  absl::Status Refusal(absl::FunctionRef<std::string(size_t row)> name_row,
                       size_t most = kMaxDescribed) const;

 private:
  int CountCause(Violation::Reason reason, absl::string_view column);
  bool IsDescribed(Violation::Reason reason, absl::string_view printable_column) const;

  std::vector<Oddities> oddities_;
  std::vector<Violation> violations_;
  std::vector<Cause> causes_;
  absl::flat_hash_map<std::pair<Violation::Reason, std::string>, int> cause_positions_;
  // Positions in causes_, or -1. It ends at the last refused row.
  std::vector<int> row_causes_;
  bool refused_whole_ = false;
};

}  // namespace tabserve
