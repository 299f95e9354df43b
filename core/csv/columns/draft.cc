#include "tabserve/csv/columns/draft.h"

#include "tabserve/csv/columns/parse.h"
#include "tabserve/csv/errors.h"

namespace tabserve::csv {

void Draft::Restart() {
  form.reset();
  sightings = {};
  column = {.name = std::move(column.name)};
  dictionary = {};
}

void ConvertPiece(const Rows& rows, const Draft& draft, CellCoder& coder, Piece& piece) {
  const Cells cells = rows.Column(draft.source);
  if (draft.form) {
    piece.sightings = ParseCells(cells, *draft.form, draft.markers, piece.numbers);
  } else {
    coder.Encode(cells, piece.coded);
  }
}

absl::Status AppendPiece(const Rows& rows, const Piece& piece, Draft& draft) {
  if (!draft.form) {
    if (const std::optional<size_t> row = piece.coded.invalid_row) {
      return CellError(rows.lines.LineOf(*row), draft.column.name,
                       Quote(piece.coded.values[piece.coded.codes[*row]].text), kNotUtf8);
    }
    draft.dictionary.Append(piece.coded, draft.column);
    return absl::OkStatus();
  }
  Sightings& sightings = draft.sightings;
  sightings.has_misfit |= piece.sightings.has_misfit;
  if (sightings.has_misfit) return absl::OkStatus();
  sightings.has_ambiguity |= piece.sightings.has_ambiguity;
  sightings.has_ambiguous_comma |= piece.sightings.has_ambiguous_comma;
  sightings.evidence.Add(piece.sightings.evidence);
  for (const std::string& marker : piece.sightings.markers) NoteMarker(marker, sightings.markers);
  Buffer<double>& numbers = draft.column.numbers;
  numbers.resize(numbers.size() + piece.numbers.size());
  std::ranges::copy(piece.numbers, numbers.end() - std::ssize(piece.numbers));
  return absl::OkStatus();
}

}  // namespace tabserve::csv
