#include "tabserve/csv/columns/parse.h"

#include "tabserve/csv/columns/numeral.h"
#include "tabserve/csv/columns/plain_number.h"

namespace tabserve::csv {
namespace {

// The commonest wrappings, taken off without a call.
absl::string_view Unwrapped(absl::string_view cell) {
  if (cell.size() < 2 || cell.front() > '"') return cell;
  if (cell.front() == '"' && cell.back() == '"') return {cell.data() + 1, cell.size() - 2};
  return cell.front() == ' ' ? absl::string_view(cell.data() + 1, cell.size() - 1) : cell;
}

class NumberParser {
 public:
  NumberParser(const Form& form, const Markers& markers, Sightings& sightings)
      : form_(form), markers_(markers), sightings_(sightings) {}

  bool Parse(Cells cells, double* values) {
    const bool may_be_plain = form_.unit.empty();
    size_t row = 0;
    while (may_be_plain && row < cells.size() && ReadShortInteger(cells[row], values[row])) ++row;
    for (char decimal = QuickMark(); row < cells.size(); ++row) {
      const absl::string_view cell = cells[row];
      double value = 0;
      if (may_be_plain && ReadPlainNumber(Unwrapped(cell), decimal, value)) [[likely]] {
        values[row] = value;
        continue;
      }
      if (!ParseAny(CellText(cell, scratch_), values[row])) return false;
      decimal = QuickMark();
    }
    return true;
  }

 private:
  // Until one cell has told what there is to tell about the mark, fractions take the slow way: with
  // the digit 0 for a mark, only integers are read.
  char QuickMark() const {
    const bool has_seen_mark =
        sightings_.has_ambiguity || sightings_.evidence.proves[*form_.convention];
    return has_seen_mark ? DecimalMark(*form_.convention) : '0';
  }

  [[gnu::noinline]] bool ParseAny(absl::string_view text, double& value) {
    const Convention convention = *form_.convention;
    const bool is_padded = text.data() != scratch_.data();
    if (form_.unit.empty() && is_padded && ReadPlainNumber(text, QuickMark(), value)) {
      return true;
    }
    if (markers_.Has(text, ColumnType::kNumber)) {
      NoteMarker(text, sightings_.markers);
      value = kMissingNumber;
      return true;
    }
    const std::optional<Numeral> numeral = ReadNumeral(text, DecimalMark(convention));
    if (!numeral || !numeral->IsIn(form_.unit)) return false;
    if (!form_.takes_codes && (numeral->has_leading_zero || numeral->is_too_long())) return false;
    value = numeral->value;
    if (sightings_.evidence.proves[convention]) return true;
    const std::optional<Numeral> other = ReadNumeral(text, DecimalMark(Other(convention)));
    sightings_.evidence.proves[convention] = !other;
    if (other && other->value != value) {
      sightings_.has_ambiguity = true;
      sightings_.has_ambiguous_comma |= text.find(',') != absl::string_view::npos;
    }
    return true;
  }

  const Form form_;
  const Markers& markers_;
  Sightings& sightings_;
  std::string scratch_;
};

bool ParseDates(Cells cells, const Form& form, const Markers& markers, double* values,
                Sightings& sightings) {
  const absl::string_view format = DateFormat(form.convention);
  absl::string_view previous;
  std::string scratch;
  for (size_t row = 0; row < cells.size(); ++row) {
    const absl::string_view cell = Unwrapped(cells[row]);
    // Tables are often sorted by date. Comparing the ends first spares the others a call.
    if (!cell.empty() && cell.size() == previous.size() && cell.back() == previous.back() &&
        cell == previous) {
      values[row] = values[row - 1];
      continue;
    }
    previous = cell;
    // No usual marker is a date, so most cells need no closer look.
    if (const auto seconds = markers.are_stated() ? std::nullopt : ParseDatetime(cell, format)) {
      values[row] = *seconds;
      continue;
    }
    const absl::string_view text = CellText(cells[row], scratch);
    if (markers.Has(text, ColumnType::kDatetime)) {
      NoteMarker(text, sightings.markers);
      values[row] = kMissingNumber;
    } else if (const std::optional<double> seconds = ParseDatetime(text, format)) {
      values[row] = *seconds;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

Sightings ParseCells(Cells cells, const Form& form, const Markers& markers,
                     Buffer<double>& values) {
  Sightings sightings;
  values.resize(cells.size());
  if (form.type == ColumnType::kDatetime) {
    sightings.has_misfit = !ParseDates(cells, form, markers, values.data(), sightings);
    return sightings;
  }
  sightings.has_misfit = !NumberParser(form, markers, sightings).Parse(cells, values.data());
  if (sightings.has_misfit || !markers.has_numbers()) return sightings;
  for (double& value : values) {
    if (const std::string* marker = markers.Spelling(value)) {
      NoteMarker(*marker, sightings.markers);
      value = kMissingNumber;
    }
  }
  return sightings;
}

}  // namespace tabserve::csv
