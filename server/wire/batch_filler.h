#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/contract/batch.h"
#include "tabserve/runtime/contract/column_matcher.h"
#include "tabserve/server/wire/request.h"

namespace tabserve::server {

// Moves a parsed request's cells into a batch. Reuse one to avoid allocation; one thread at a time.
class BatchFiller {
 public:
  struct Job {
    const Request& request;
    const Contract& contract;
    // As in ColumnMatcher::Scope.
    std::span<const std::string> tolerated;
    const Limits& limits;
    size_t unknown_values_kept = 0;
  };

  // Fails if the request is malformed or passes a limit. What breaks the contract is in the batch's
  // findings instead, and the batch is finished unless they refuse it whole.
  absl::Status Fill(const Job& job, Batch& batch);

 private:
  // fill_rows.cc
  absl::Status FillRows(const Job& job, Batch& batch);
  absl::Status FillRow(const Job& job, size_t row, Batch& batch);
  void RefuseRowsThatLackColumns(const Job& job, Batch& batch);

  // fill_columns.cc
  absl::Status FillColumns(const Job& job, Batch& batch);
  absl::Status FillColumn(const Job& job, const WireColumn& source, int column, Batch& batch);
  absl::Status FillCoded(const Job& job, const WireColumn& source, int column, Batch& batch);
  bool ReadNullRows(const WireColumn& source, Findings& findings);

  ColumnMatcher matcher_;
  std::vector<Batch::Writer> writers_;
  std::vector<uint8_t> is_null_;
  std::vector<absl::string_view> dictionary_;
  std::vector<Code> codes_;
};

}  // namespace tabserve::server
