#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/battery/listing.h"

namespace tabserve::testing {

// A table as the texts of its cells, by column. The target is "y".
using Sheet = std::map<std::string, std::vector<std::string>>;

// Complete rows, with the columns that suit the step.
Sheet MakeSheet(const Listed& listed, size_t rows, uint64_t seed);

// Empties some cells of every feature, the first row's among them.
Sheet WithGaps(Sheet sheet);

// Gives some rows new categories, and numbers far outside the usual ones.
Sheet WithSurprises(Sheet sheet);

std::string ToCsv(const Sheet& sheet);
// For text with no quoted cells.
Sheet FromCsv(const std::string& csv);

}  // namespace tabserve::testing
