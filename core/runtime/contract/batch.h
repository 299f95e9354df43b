#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/contract/contract.h"
#include "tabserve/runtime/contract/findings.h"
#include "tabserve/runtime/table.h"

namespace tabserve {

// Rows on their way into a model. The contract's rules for cells are applied here and nowhere else,
// for files and requests alike. Reuse one batch to avoid allocation; one thread at a time.
//
//   batch.Reset(predictor.contract(), rows);
//   ... set every cell of every column, once ...
//   batch.Finish();
class Batch {
 public:
  struct Options {
    // Texts that the caller's protocol writes for a null. A trained category takes precedence.
    std::span<const absl::string_view> null_spellings;
    // How many of the unknown cells to keep in unknown_values().
    size_t unknown_values_kept = 0;
  };

  struct UnknownValue {
    int column;
    size_t row;
    // Printable.
    std::string text;
  };

  // Sets the cells of one column like the calls below, but inline where the cell is ordinary.
  class Writer {
   public:
    void SetNull(size_t row) const { batch_->SetNull(column_, row); }
    void Set(size_t row, bool value) const { batch_->SetBoolean(column_, row, value); }
    void Set(size_t row, double value) const {
      if (numbers_ != nullptr) [[likely]] {
        numbers_[row] = value;
      } else {
        batch_->SetNumber(column_, row, value);
      }
    }
    void Set(size_t row, std::integral auto value) const {
      if (has_long_integers_) [[unlikely]] {
        batch_->SetText(column_, row, absl::StrCat(+value));
      } else {
        Set(row, static_cast<double>(value));
      }
    }
    // The text must be padded: see kTextPadding.
    void Set(size_t row, absl::string_view padded) const {
      if (const Code code = short_texts_.Find(padded); code >= 0 && codes_ != nullptr) [[likely]] {
        codes_[row] = code;
      } else {
        batch_->SetText(column_, row, padded);
      }
    }

   private:
    friend class Batch;

    Batch* batch_ = nullptr;
    int column_ = 0;
    bool has_long_integers_ = false;
    // Null unless the column is of that type.
    double* numbers_ = nullptr;
    Code* codes_ = nullptr;
    ShortTexts::View short_texts_;
  };

  // `contract` must outlive the use of the batch.
  void Reset(const Contract& contract, size_t rows) { Reset(contract, rows, Options()); }
  void Reset(const Contract& contract, size_t rows, const Options& options);

  // Setting a cell that breaks the contract adds a violation to findings(), by Finish at the
  // latest.
  void SetNull(int column, size_t row);
  void SetNumber(int column, size_t row, double value);
  void SetBoolean(int column, size_t row, bool value);
  // A text column keeps the view, so `value` must outlive the use of the batch.
  void SetText(int column, size_t row, absl::string_view value);
  // Seconds since 1970, UTC, or NaN. A datetime column refuses a plain number, whose unit is
  // unknown.
  void SetDatetime(int column, size_t row, double seconds);
  // Refuses a cell that is `found`, such as "a list", which no column takes.
  void SetWrongType(int column, size_t row, absl::string_view found);
  // Fills the cell of a refused row with a value that causes no further violation.
  void SetPlaceholder(int column, size_t row);

  Writer WriterOf(int column);
  // Where to write the cells of a column of numbers directly. Null for any other type of column.
  double* NumbersOf(int column) {
    return rules(column).type == ColumnType::kNumber ? mutable_cells<double>(column) : nullptr;
  }
  // Sets a whole column to texts from `dictionary`, reading each only once. A code is a position in
  // the dictionary, or kMissingCode.
  void SetCoded(int column, std::span<const absl::string_view> dictionary,
                std::span<const Code> codes);

  // Counts the missing, unknown and out-of-range cells, and refuses those that must not be.
  void Finish();

  // Reset, every cell and Finish in one. `table` is matched by column name and must outlive the use
  // of the batch; its other columns are not looked at.
  void Fill(const Contract& contract, const Table& table);

  // Keeps only those rows, which ascend, and finishes them again with fresh findings.
  void KeepRows(std::span<const size_t> rows);

  size_t rows() const { return rows_; }
  // Row 0 of each of the contract's columns, in the cell type of its field.
  std::span<const void* const> columns() const { return columns_; }
  template <typename T>
  std::span<const T> cells(int column) const {
    return {static_cast<const T*>(columns_[column]), rows_};
  }
  Findings& findings() { return findings_; }
  const Findings& findings() const { return findings_; }
  std::span<const UnknownValue> unknown_values() const { return unknown_values_; }

 private:
  const Contract::Column& rules(int column) const { return contract_->columns()[column]; }
  template <typename T>
  T* mutable_cells(int column) {
    return static_cast<T*>(const_cast<void*>(columns_[column]));
  }

  bool IsNullSpelling(absl::string_view text) const;
  bool StandsForNull(int column, absl::string_view text) const;
  Code ReadCategory(int column, absl::string_view text) const;
  // NaN for a null, and empty for a text that is no datetime.
  std::optional<double> ReadDatetime(int column, absl::string_view text) const;
  void PutCategory(int column, size_t row, Code code, absl::string_view text);
  void PutDatetime(int column, size_t row, std::optional<double> seconds, absl::string_view text);
  void RefuseType(int column, size_t row, absl::FunctionRef<std::string()> found);
  void RefuseInfinity(int column, size_t row, double value);
  void FillColumn(int column, const Table::Column& source);

  void NoteMissing(int column, size_t row);
  void FinishNumbers(int column);
  void FinishCodes(int column);
  void FinishTexts(int column);

  const Contract* contract_ = nullptr;
  Options options_;
  size_t rows_ = 0;
  Buffer<std::byte> storage_;
  std::vector<const void*> columns_;
  Findings findings_;
  std::vector<UnknownValue> unknown_values_;
  // What SetCoded has made of each text of a dictionary so far.
  std::vector<Code> dictionary_codes_;
};

}  // namespace tabserve
