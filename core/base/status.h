#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace tabserve {

// An error that the user's input caused. The pieces say where, what was found and what to do.
template <typename... Pieces>
absl::Status InputError(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

// The same status, with "`place`: " before its message. OK stays OK.
absl::Status Within(absl::string_view place, const absl::Status& status);

template <typename T>
absl::StatusOr<T> Within(absl::string_view place, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return Within(place, result.status());
}

// Prints "`program`: error: message" to standard error unless the status is OK. Returns the exit
// status of a program that ends with it: 0, 2 if the user's input is at fault, and otherwise 1.
int ReportExit(absl::string_view program, const absl::Status& status);

}  // namespace tabserve

#define RETURN_IF_ERROR(...)                                              \
  do {                                                                    \
    if (absl::Status status_ = (__VA_ARGS__); !status_.ok()) [[unlikely]] \
      return status_;                                                     \
  } while (false)

// ASSIGN_OR_RETURN(const Table table, ReadTable(path));
#define ASSIGN_OR_RETURN(target, ...) \
  TABSERVE_ASSIGN_OR_RETURN(TABSERVE_JOIN(result_, __LINE__), target, __VA_ARGS__)

#define TABSERVE_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) [[unlikely]]                       \
    return std::move(result).status();                 \
  target = *std::move(result)
#define TABSERVE_JOIN(a, b) TABSERVE_JOIN_EXPANDED(a, b)
#define TABSERVE_JOIN_EXPANDED(a, b) a##b
