#include "tabserve/runtime/cells.h"

namespace tabserve {

absl::string_view ColumnTypeName(ColumnType type) {
  constexpr absl::string_view kNames[] = {"number", "category", "text", "datetime"};
  return kNames[static_cast<int>(type)];
}

}  // namespace tabserve
