// A column is read in one of two ways. If its form is known or guessed, its cells are parsed as
// they come. Otherwise, and again if the guess fails, they are coded as text, and the type is
// settled afterwards from the distinct values. Only that second way refuses anything, so a guess
// changes the speed and never the result.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/status.h"

#include "tabserve/csv/columns/dictionary.h"
#include "tabserve/csv/columns/form.h"
#include "tabserve/csv/columns/markers.h"
#include "tabserve/csv/text/rows.h"
#include "tabserve/runtime/table.h"

namespace tabserve::csv {

// A column that is being read.
struct Draft {
  // Its position among a row's cells.
  size_t source = 0;
  std::optional<ColumnType> stated_type;
  // The order of its dates, if a contract has one.
  std::optional<Convention> stated_order;
  Markers markers;

  // Set while cells are being parsed, and once they have been settled as numbers or dates.
  std::optional<Form> form;
  Sightings sightings;
  Table::Column column;
  DictionaryBuilder dictionary;
  // Something that the summary should say.
  std::string note;

  bool is_stated_as_coded() const {
    return stated_type == ColumnType::kCategory || stated_type == ColumnType::kText;
  }
  // Forgets the cells, so that they can be read again as text.
  void Restart();
};

// One column of one chunk, parsed or coded.
struct Piece {
  Buffer<double> numbers;
  Sightings sightings;
  CodedCells coded;
};

// Reads only the draft's source, form and markers, so it may run beside AppendPiece.
void ConvertPiece(const Rows& rows, const Draft& draft, CellCoder& coder, Piece& piece);

absl::Status AppendPiece(const Rows& rows, const Piece& piece, Draft& draft);

}  // namespace tabserve::csv
