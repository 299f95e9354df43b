// Tables of text, which a terminal and a page can both show.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tabserve {

using TextRows = std::vector<std::vector<std::string>>;

// Lined up for a terminal. That many columns on the left hold text, and the rest numbers.
std::string TableText(const TextRows& rows, size_t text_columns = 1);

// ShortNumber without the zeros at its end, and nothing for a value that is not finite.
std::string BriefNumber(double value);

// "12.5%". A share above 0 never reads as 0, nor one below 1 as 100.
std::string Percent(double share);

}  // namespace tabserve
