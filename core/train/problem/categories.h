// The distinct values of a column, as a contract or a list of classes holds them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tabserve/runtime/table.h"
#include "tabserve/train/data/dataset.h"
#include "tabserve/v1/fitted/contract.pb.h"

namespace tabserve {

// How often each text of a coded column's dictionary occurs, in those rows or in all.
std::vector<size_t> CountCodes(const Table::Column& column, std::span<const RowIndex> rows);
std::vector<size_t> CountCodes(const Table::Column& column);

struct CodedCategories {
  // Sorted: numbers by value, texts by code point.
  fitted::Categories categories;
  // For each text of the dictionary that occurs, its position in `categories`.
  std::vector<Code> codes;
  // Such as "'paris' as 'Paris'", for each spelling that gave way to a commoner one.
  std::vector<std::string> merges;
};

// One category for each text that occurs, with the spellings of one value merged. `declared` are
// categories to have even if they do not occur.
CodedCategories MergeSpellings(const Table::Column& column, std::span<const size_t> counts,
                               bool case_sensitive, std::span<const std::string> declared = {});

// Ascending, without the missing ones.
std::vector<double> DistinctNumbers(std::span<const double> numbers);

}  // namespace tabserve
