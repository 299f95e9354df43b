#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tabserve/runtime/contract/contract.h"
#include "tabserve/runtime/contract/findings.h"
#include "tabserve/runtime/table.h"

namespace tabserve {

// Rows on their way into a model. The contract's rules for cells are applied here and nowhere else,
// for files and requests alike. Reuse one batch to avoid allocation; one thread at a time.
//
//   batch.Reset(predictor.contract(), rows);
//   ... set every cell of every column ...
//   batch.Finish();
class Batch {
 public:
  // `contract` must outlive the use of the batch.
  void Reset(const Contract& contract, size_t rows);

  // Setting a cell that breaks the contract adds a violation to findings() and leaves it missing.
  void SetNull(int column, size_t row);
  void SetNumber(int column, size_t row, double value);
  void SetBoolean(int column, size_t row, bool value);
  // A text column keeps the view, so `value` must outlive the use of the batch.
  void SetText(int column, size_t row, absl::string_view value);

  // Counts the missing, unknown and out-of-range cells, and refuses those that must not be.
  void Finish();

  // Reset, every cell and Finish in one. `table` is matched by column name and must outlive the use
  // of the batch; its other columns are not looked at.
  void Fill(const Contract& contract, const Table& table);

  size_t rows() const { return rows_; }
  // Row 0 of each of the contract's columns, in the cell type of its field.
  std::span<const void* const> columns() const { return columns_; }
  Findings& findings() { return findings_; }
  const Findings& findings() const { return findings_; }

 private:
  size_t rows_ = 0;
  std::vector<const void*> columns_;
  Findings findings_;
};

}  // namespace tabserve
