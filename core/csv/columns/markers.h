// The texts that stand for a missing value. An empty cell always does.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

#include "tabserve/runtime/cells.h"

namespace tabserve::csv {

// NA, null and the like. "None" is a marker among numbers and dates, but a value among categories.
bool IsUsualMarker(absl::string_view text, ColumnType type);

class Markers {
 public:
  Markers() = default;
  // The user's markers add to the usual ones. To state a usual one, or the empty text, is to choose
  // among them, and the others then no longer count among categories.
  explicit Markers(const std::vector<std::string>& stated);

  bool Has(absl::string_view text, ColumnType type) const;
  bool IsStated(absl::string_view text) const;
  // The stated marker that spells this number, so that -999 stands for -999.0 too; or null.
  const std::string* Spelling(double number) const;

  // What a contract must know to read a column of that type as Has does. Among numbers the usual
  // markers are left out, since only a file can hold them, and its reader knows them.
  std::vector<std::string> InEffect(ColumnType type) const;

  bool are_stated() const { return !stated_.empty(); }
  bool replace_usual_ones() const { return replace_usual_ones_; }
  bool has_numbers() const { return !numbers_.empty(); }

 private:
  std::vector<std::string> stated_;
  std::vector<std::pair<double, std::string>> numbers_;
  bool replace_usual_ones_ = false;
};

// Adds `text` to a sorted list of the markers that a column has shown.
void NoteMarker(absl::string_view text, std::vector<std::string>& seen);

}  // namespace tabserve::csv
