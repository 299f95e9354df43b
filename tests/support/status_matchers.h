#pragma once

#include <stdexcept>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "tabserve/base/status.h"

namespace tabserve::testing {

inline const absl::Status& StatusOf(const absl::Status& status) { return status; }

template <typename T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Succeeds if `result` is an error whose message holds every one of `pieces`.
template <typename Result, typename... Pieces>
::testing::AssertionResult FailsWith(const Result& result, const Pieces&... pieces) {
  const absl::Status& status = StatusOf(result);
  if (!status.ok() && ((status.message().find(pieces) != absl::string_view::npos) && ...)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "the status is " << status;
}

// For helpers that cannot ASSERT. GoogleTest reports the exception as the test's failure.
template <typename T>
T ValueOrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

}  // namespace tabserve::testing

#define EXPECT_OK(...) EXPECT_EQ(::tabserve::testing::StatusOf(__VA_ARGS__), absl::OkStatus())
#define ASSERT_OK(...) ASSERT_EQ(::tabserve::testing::StatusOf(__VA_ARGS__), absl::OkStatus())
