#pragma once

#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "tabserve/csv/columns/draft.h"
#include "tabserve/csv/columns/judge.h"
#include "tabserve/csv/text/rows.h"

namespace tabserve::csv {

// Gives a form to each draft whose first cells suggest one.
void GuessForms(const Rows& rows, Conventions conventions, std::span<Draft> drafts);

// Turns drafts that hold all their cells into columns of numbers or dates where they are such, and
// leaves the others coded, markers and all. `read_again` fills drafts that have been restarted.
absl::Status SettleQuantities(std::span<Draft> drafts, Conventions& conventions, const Table& lines,
                              absl::FunctionRef<absl::Status(std::span<Draft* const>)> read_again);

// Takes the values for which `is_marker` holds out of a coded column, and makes their cells
// missing.
void RemoveMarkers(Table::Column& column, absl::FunctionRef<bool(const std::string&)> is_marker);

}  // namespace tabserve::csv
