// What the resamplers ask about a row's neighbors.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tabserve/runtime/neighbors/points.h"
#include "tabserve/train/data/dataset.h"

namespace tabserve::resampling {

// For each of `rows` in turn, the `size` nearest other points. There must be that many.
std::vector<RowIndex> NearestOthers(const Points& points, std::span<const RowIndex> rows,
                                    size_t size);

// For each of `rows`, how many of its `size` nearest neighbors are of another class.
std::vector<int> CountStrangers(const Points& points, const RowFacts& facts,
                                std::span<const RowIndex> rows, size_t size);

// The rows whose `size` nearest neighbors are all of their own class.
std::vector<RowIndex> RowsAmongTheirOwn(const Dataset& data, size_t size);

// The rows that are not half of a Tomek link: two rows of different classes that are each other's
// nearest neighbor.
std::vector<RowIndex> RowsOutsideLinks(const Dataset& data);

// 0, 1, 2...
std::vector<RowIndex> FirstRows(size_t count);

}  // namespace tabserve::resampling
