#pragma once

#include <cstdint>
#include <span>

#include "tabserve/train/problem/problem.h"

namespace tabserve {

enum class ColumnUse : uint8_t {
  kFeature,
  // It names rows, and so says nothing about new ones.
  kId,
  // Every row has the same value, or none.
  kConstant,
};

// Judges by `rows` alone, and never looks at the target.
ColumnUse JudgeColumn(const Table::Column& column, std::span<const RowIndex> rows);

}  // namespace tabserve
