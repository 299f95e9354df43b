#include "tabserve/csv/columns/settle.h"

#include <algorithm>
#include <vector>

#include "tabserve/base/memory.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/csv/columns/numeral.h"
#include "tabserve/csv/columns/survey.h"

namespace tabserve::csv {
namespace {

// The survey of a coded column that holds numbers or dates, which also adds to `conventions`.
std::optional<Survey> SurveyDraft(Draft& draft, Conventions& conventions) {
  if (draft.is_stated_as_coded()) return std::nullopt;
  const std::optional<Survey> survey =
      draft.stated_type ? TakeSurvey(draft.column, *draft.stated_type, draft.markers)
                        : FindBestSurvey(draft.column, draft.markers);
  if (!survey) return std::nullopt;
  if (IsQuantitative(draft, *survey)) {
    conventions.Add(survey->type, survey->evidence());
    return survey;
  }
  draft.note = absl::StrCat(Quote(draft.column.name), " read as categories, since it holds ",
                            survey->misfit ? Quote(draft.column.dictionary[*survey->misfit])
                            : survey->has_leading_zero ? "codes with leading zeros"
                                                       : "integers too long for a double");
  if (survey->has_likely_markers()) {
    absl::StrAppend(&draft.note, " (if that is a gap, pass --missing ",
                    Quote(draft.column.dictionary[*survey->misfit]), ")");
  }
  return std::nullopt;
}

// Whether parsing the cells in the draft's form may have been wrong.
bool IsInDoubt(const Draft& draft, const Conventions& conventions) {
  const Sightings& sightings = draft.sightings;
  if (sightings.has_misfit || sightings.evidence.is_mixed()) return true;
  if (!sightings.has_ambiguity) return false;
  std::optional<Convention> known = sightings.evidence.verdict();
  if (!known) known = conventions.Implied(ColumnType::kNumber);
  if (known) return known != draft.form->convention;
  // Only the cells can tell 1.234, which is presumed to be a fraction, from 1,234.
  return !conventions.presumes_point() || sightings.has_ambiguous_comma ||
         draft.form->convention != kPointOrDayFirst;
}

void ConvertValues(Draft& draft) {
  const Form& form = *draft.form;
  Table::Column& column = draft.column;
  // The first stands for kMissingCode.
  std::vector<double> values = {kMissingNumber};
  for (const std::string& text : column.dictionary) {
    double value = kMissingNumber;
    if (draft.markers.Has(text, form.type)) {
      NoteMarker(text, draft.sightings.markers);
    } else if (form.type == ColumnType::kDatetime) {
      value = *ParseDatetime(text, DateFormat(form.convention));
    } else {
      value = ReadNumeral(text, DecimalMark(*form.convention))->value;
      if (const std::string* marker = draft.markers.Spelling(value)) {
        NoteMarker(*marker, draft.sightings.markers);
        value = kMissingNumber;
      }
    }
    values.push_back(value);
  }
  column.dictionary = std::vector<std::string>();
  column.numbers.resize(column.codes.size());
  AdviseFilling(column.numbers.data(), column.numbers.size() * sizeof(double));
  std::ranges::transform(column.codes, column.numbers.begin(),
                         [&](Code code) { return values[code + 1]; });
  column.codes = Buffer<Code>();
}

void DescribeColumn(Draft& draft) {
  Table::Column& column = draft.column;
  column.type = draft.form ? draft.form->type : draft.stated_type.value_or(ColumnType::kCategory);
  column.missing_markers = draft.sightings.markers;
  if (column.type == ColumnType::kDatetime)
    column.datetime_format = DateFormat(draft.form->convention);
  if (column.type != ColumnType::kNumber) return;
  column.unit = std::string(draft.form->unit);
  column.has_decimal_comma = draft.form->convention == kCommaOrMonthFirst;
}

}  // namespace

void GuessForms(const Rows& rows, Conventions conventions, std::span<Draft> drafts) {
  constexpr size_t kRows = 24;
  CellCoder coder;
  CodedCells coded;
  for (Draft& draft : drafts) {
    if (draft.is_stated_as_coded()) continue;
    Draft sample{.stated_type = draft.stated_type, .markers = draft.markers};
    coder.Encode(rows.Column(draft.source).First(kRows), coded);
    sample.dictionary.Append(coded, sample.column);
    const std::optional<Survey> survey = SurveyDraft(sample, conventions);
    if (!survey || survey->misfit || survey->fitting == 0) continue;
    std::optional<Convention> convention = conventions.Stated(survey->type);
    if (!convention) convention = survey->evidence().verdict();
    if (survey->type == ColumnType::kDatetime) {
      if (!convention && survey->ambiguous) continue;
      draft.sightings.evidence = survey->evidence();
    }
    draft.form = {survey->type, convention, survey->unit, draft.stated_type.has_value()};
  }
  for (Draft& draft : drafts) {
    if (!draft.form || draft.form->type != ColumnType::kNumber || draft.form->convention) continue;
    draft.form->convention = conventions.Implied(ColumnType::kNumber).value_or(kPointOrDayFirst);
  }
}

absl::Status SettleQuantities(std::span<Draft> drafts, Conventions& conventions, const Table& lines,
                              absl::FunctionRef<absl::Status(std::span<Draft* const>)> read_again) {
  std::vector<std::optional<Survey>> surveys(drafts.size());
  std::vector<Draft*> coded;
  for (Draft& draft : drafts) {
    if (!draft.form) {
      coded.push_back(&draft);
    } else if (!draft.sightings.has_misfit) {
      conventions.Add(draft.form->type, draft.sightings.evidence);
    }
  }
  // What one round of surveys proves may cast doubt on more of the parsed columns.
  while (true) {
    for (Draft* draft : coded) surveys[draft - drafts.data()] = SurveyDraft(*draft, conventions);
    coded.clear();
    for (Draft& draft : drafts) {
      if (!draft.form || !IsInDoubt(draft, conventions)) continue;
      draft.Restart();
      coded.push_back(&draft);
    }
    if (coded.empty()) break;
    RETURN_IF_ERROR(read_again(coded));
  }
  for (size_t i = 0; i < drafts.size(); ++i) {
    Draft& draft = drafts[i];
    draft.dictionary = {};
    if (surveys[i]) {
      ASSIGN_OR_RETURN(draft.form, JudgeForm(draft, *surveys[i], conventions, lines));
      draft.sightings.evidence.Add(surveys[i]->evidence());
      ConvertValues(draft);
    }
    DescribeColumn(draft);
  }
  return absl::OkStatus();
}

void RemoveMarkers(Table::Column& column, absl::FunctionRef<bool(const std::string&)> is_marker) {
  if (std::ranges::none_of(column.dictionary, is_marker)) return;
  // The first stands for kMissingCode.
  std::vector<Code> new_codes = {kMissingCode};
  Code next = 0;
  for (const std::string& text : column.dictionary) {
    new_codes.push_back(is_marker(text) ? kMissingCode : next++);
    if (IsMissing(new_codes.back())) NoteMarker(text, column.missing_markers);
  }
  std::erase_if(column.dictionary, is_marker);
  for (Code& code : column.codes) code = new_codes[code + 1];
}

}  // namespace tabserve::csv
