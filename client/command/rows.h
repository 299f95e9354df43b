// From a file to tables that a served model takes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "tabserve/client/table.h"
#include "tabserve/csv/reader.h"
#include "tabserve/v1/prediction.pb.h"

namespace tabserve::client {

struct RowSource {
  std::string path;
  csv::Options options;
  // Columns to read as text besides the model's. They are not sent.
  std::vector<std::string> kept;
};

struct RowBlock {
  Table to_send;
  // The block as it was read, which knows the line of each row.
  const tabserve::Table& read;
  std::span<const tabserve::Table::Column> kept;
};

// Reads the file a block at a time, typed by the contract. No cell is sent that the model would not
// look at: a column that the contract does not know is sent as nulls, for the server to judge.
absl::Status ReadRows(const RowSource& source, const v1::Contract& contract,
                      absl::FunctionRef<absl::Status(const RowBlock&)> take);

}  // namespace tabserve::client
