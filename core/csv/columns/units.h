// A number is read as written, so 12% is 12 and $5 is 5. That is safe only while a column keeps to
// one unit, from block to block and from training to prediction.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/csv/reader.h"

namespace tabserve::csv {

bool IsPercent(absl::string_view unit);

// Follows one column of numbers through a file's blocks.
class UnitCheck {
 public:
  // Refuses a block whose unit is not that of the earlier ones, or that may be on another scale
  // than the training rows. `lines` gives its rows' lines.
  absl::Status Check(const Table::Column& block, const std::optional<TrainedNumbers>& trained,
                     const Table& lines);

 private:
  std::optional<std::string> unit_;
  bool has_seen_more_than_one_ = false;
};

}  // namespace tabserve::csv
