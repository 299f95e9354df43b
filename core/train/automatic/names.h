// What a column's name suggests that it holds. Case and the style of joining words do not matter.
#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"

namespace tabserve {

enum class NameHint : uint8_t {
  // "id", "customer_id" and "CustomerID", but not "paid".
  kId,
  // "patient", "device_code".
  kEntity,
  // "invoice_no", "row".
  kSerial,
  // "order_date".
  kStamp,
  // "year", "time_step".
  kPeriod,
  // "date_of_birth".
  kBirth,
};

bool NameSuggests(absl::string_view name, NameHint hint);

}  // namespace tabserve
