// Tells a table's header from the titles above it and from the data below it.
#pragma once

#include <cstddef>

#include "tabserve/csv/text/sample.h"

namespace tabserve::csv {

// The position of the first row that is not a title or a comment. The sample must have a row.
size_t FindFirstTableRow(const Sample& sample, bool has_header);

// Whether the row is of a kind with those below it, and so is unlikely to be a header.
bool LooksLikeData(const Sample& sample, size_t row);

}  // namespace tabserve::csv
