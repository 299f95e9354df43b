#include "tabserve/csv/columns/survey.h"

#include <algorithm>

#include "absl/strings/match.h"

#include "tabserve/csv/columns/numeral.h"

namespace tabserve::csv {
namespace {

bool IsInfinity(absl::string_view text) {
  if (text[0] == '-' || text[0] == '+') text.remove_prefix(1);
  return absl::EqualsIgnoreCase(text, "inf") || absl::EqualsIgnoreCase(text, "infinity");
}

void KeepFirst(std::optional<Code>& example, Code code) { example = example.value_or(code); }

void NoteNumeral(const Numeral& numeral, Code code, Survey& survey) {
  survey.has_leading_zero |= numeral.has_leading_zero;
  survey.has_long_integer |= numeral.is_too_long();
  survey.has_fraction |= !numeral.is_integer;
  if (numeral.value == 0) return;
  if (!survey.with_unit) survey.unit = numeral.unit;
  KeepFirst(numeral.unit == survey.unit ? survey.with_unit : survey.with_other_unit, code);
}

// Returns whether the value fits either convention.
bool NoteValue(absl::string_view text, Code code, Survey& survey) {
  std::optional<double> readings[2];
  for (const Convention convention : {kPointOrDayFirst, kCommaOrMonthFirst}) {
    if (survey.type == ColumnType::kDatetime) {
      readings[convention] = ParseDatetime(text, DateFormat(convention));
    } else if (const auto numeral = ReadNumeral(text, DecimalMark(convention))) {
      readings[convention] = numeral->value;
      NoteNumeral(*numeral, code, survey);
      if (text.find('.') == text.find(',')) return true;  // It has neither mark.
    }
  }
  if (readings[0] && readings[1]) {
    if (*readings[0] != *readings[1]) KeepFirst(survey.ambiguous, code);
  } else if (readings[0] || readings[1]) {
    KeepFirst(survey.proof[readings[0] ? 0 : 1], code);
  }
  return readings[0] || readings[1];
}

// How many cells hold each value.
std::vector<uint32_t> CountValues(const Table::Column& column) {
  std::vector<uint32_t> counts(column.dictionary.size() + 1);
  for (const Code code : column.codes) ++counts[code + 1];
  counts.erase(counts.begin());
  return counts;
}

Survey SurveyCounted(const Table::Column& column, const std::vector<uint32_t>& counts,
                     ColumnType type, const Markers& markers) {
  Survey survey{.type = type, .rows = column.codes.size()};
  for (Code code = 0; code < std::ssize(counts); ++code) {
    const std::string& text = column.dictionary[code];
    if (markers.Has(text, type)) continue;
    if (NoteValue(text, code, survey)) {
      survey.fitting += counts[code];
      ++survey.fitting_values;
      continue;
    }
    KeepFirst(survey.misfit, code);
    ++survey.misfit_values;
    (type == ColumnType::kNumber && IsInfinity(text) ? survey.infinities : survey.misfits) +=
        counts[code];
    if (survey.has_few_words()) continue;
    if (20 * survey.misfits > survey.rows && survey.misfits > survey.fitting) break;
  }
  return survey;
}

// Numbers and dates have digits. This spares most categories a survey.
bool MayHoldQuantities(const Table::Column& column) {
  return column.dictionary.size() > 1000 ||
         std::ranges::any_of(column.dictionary, [](const std::string& text) {
           return std::ranges::any_of(text,
                                      [](char letter) { return letter >= '0' && letter <= '9'; });
         });
}

}  // namespace

Survey TakeSurvey(const Table::Column& column, ColumnType type, const Markers& markers) {
  return SurveyCounted(column, CountValues(column), type, markers);
}

std::optional<Survey> FindBestSurvey(const Table::Column& column, const Markers& markers) {
  if (!MayHoldQuantities(column)) {
    const auto is_missing = [&](const std::string& text) {
      return markers.Has(text, ColumnType::kCategory);
    };
    return std::ranges::all_of(column.dictionary, is_missing) ? std::optional(Survey())
                                                              : std::nullopt;
  }
  const std::vector<uint32_t> counts = CountValues(column);
  for (const ColumnType type : {ColumnType::kNumber, ColumnType::kDatetime}) {
    const Survey survey = SurveyCounted(column, counts, type, markers);
    if (survey.fitting > survey.misfits || !survey.misfit || survey.has_likely_markers()) {
      return survey;
    }
  }
  return std::nullopt;
}

}  // namespace tabserve::csv
