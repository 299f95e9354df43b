// The last look at a whole table.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "tabserve/csv/columns/draft.h"
#include "tabserve/runtime/table.h"

namespace tabserve::csv {

// Adds what the settled columns showed to `notes`: decimal marks, date orders, units and markers.
void DescribeForms(std::span<const Draft> drafts, std::vector<std::string>& notes);

// Refuses a last row that has no label, but holds the sums of the rows above.
absl::Status CheckForSums(const Table& table);

}  // namespace tabserve::csv
