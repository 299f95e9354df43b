#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace tabserve::v1 {
class PredictRequest;
}

namespace tabserve::client {

// Rows to predict, given a column at a time and in any order.
//
//   Table table;
//   table.AddNumbers("tenure", {3, 40}).AddTexts("Contract", {"One year", "Two year"});
class Table {
 public:
  // NaN is a null.
  Table& AddNumbers(std::string name, std::vector<double> numbers);
  // For categories, free text, datetimes, and "true" or "false". The empty text is a null.
  Table& AddTexts(std::string name, const std::vector<std::string>& texts);
  // Texts as positions in a dictionary. A negative code is a null.
  Table& AddCoded(std::string name, std::vector<std::string> dictionary,
                  std::vector<int32_t> codes);

  size_t rows() const { return columns_.empty() ? 0 : columns_.front().size(); }

  // Refuses columns of unequal length, codes outside their dictionary and text that is not UTF-8.
  // The two calls below need a table that has passed.
  absl::Status Check() const;

  // The end of the longest run of rows from `begin` that stays within both limits. A row that is
  // too large by itself makes a run of its own.
  size_t EndOfPart(size_t begin, size_t max_rows, size_t max_bytes) const;

  // Adds rows [begin, end) to the request, in the column form.
  void Encode(size_t begin, size_t end, v1::PredictRequest& request) const;

 private:
  struct Column {
    std::string name;
    std::vector<double> numbers;
    std::vector<std::string> dictionary;
    std::vector<int32_t> codes;

    // One of the two is empty.
    size_t size() const { return numbers.size() + codes.size(); }
  };

  std::vector<Column> columns_;
};

}  // namespace tabserve::client
