// A table's profile for a terminal, for a program and for a browser.
#pragma once

#include <string>

#include "tabserve/report/profile/profile.h"
#include "tabserve/report/text_rows.h"

namespace tabserve {

std::string ProfileText(const TableProfile& profile);
// One object. docs/report.md lists the keys.
std::string ProfileJsonText(const TableProfile& profile);
std::string ProfilePage(const TableProfile& profile);

// What the terminal and the page share.

// "344 rows, 8 columns; separator ';'"
std::string ShapeText(const TableProfile& profile);
// A cell of the column: a brief number or a date.
std::string CellText(const ColumnProfile& column, double value);
// "11 (3.2%)"
std::string CountAndShare(size_t count, size_t all);
// At most `most` entries, the last of which may gather the rarest classes.
std::vector<ValueCount> ClassBalance(const TableProfile& profile, size_t most);
// The labels are numbers of missing cells, and the last may be a range of them.
std::vector<ValueCount> RowsByMissing(const TableProfile& profile);
// The pairs with the strongest Spearman correlation, with the target or without. It has a header.
TextRows StrongestPairs(const TableProfile& profile, bool with_target);

}  // namespace tabserve
