// The columns that a deriving step reads and makes.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/plan/schema.h"

namespace tabserve {

// The position of the field of that name.
absl::StatusOr<int> FindField(absl::string_view name, const Schema& fields);

// The same, for a field that must be of that kind.
absl::StatusOr<int> FindField(absl::string_view name, FieldKind kind, const Schema& fields);

// Fails if a field after the first `old_count` has an empty name or that of another.
absl::Status CheckNewNames(const Schema& fields, size_t old_count);

}  // namespace tabserve
