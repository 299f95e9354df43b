#include "tabserve/csv/columns/judge.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "tabserve/csv/errors.h"

namespace tabserve::csv {
namespace {

// Words the refusals of one column.
class Complaints {
 public:
  Complaints(const Draft& draft, const Table& lines) : draft_(draft), lines_(lines) {}

  // The message starts with the value, at its first line.
  template <typename... Pieces>
  absl::Status About(Code code, const Pieces&... pieces) const {
    return CellError(LineOf(code), draft_.column.name, Value(code), " ", pieces...);
  }

  std::string Value(Code code) const { return Quote(draft_.column.dictionary[code]); }
  std::string Cite(Code code) const { return absl::StrCat(Value(code), " on line ", LineOf(code)); }

  // The last of the remedies.
  std::string OrRetype() const {
    if (draft_.stated_type) return ".";
    return absl::StrCat(", or read the column as categories with --set types.",
                        Printable(draft_.column.name), "=category.");
  }

 private:
  size_t LineOf(Code code) const {
    const Buffer<Code>& codes = draft_.column.codes;
    return lines_.LineOf(std::ranges::find(codes, code) - codes.begin());
  }

  const Draft& draft_;
  const Table& lines_;
};

struct Terms {
  const char* noun;
  const char* conventions[2];
  const char* flags;
};

const Terms& TermsOf(ColumnType type) {
  static constexpr Terms kNumbers = {
      "number", {"a decimal point", "a decimal comma"}, "--decimal . or --decimal ,"};
  static constexpr Terms kDates = {"date",
                                   {"the day first", "the month first"},
                                   "--date-order day_first or --date-order month_first"};
  return type == ColumnType::kNumber ? kNumbers : kDates;
}

absl::Status MisfitError(const Draft& draft, const Survey& survey, const Complaints& complain) {
  const char* noun = TermsOf(survey.type).noun;
  const std::string context =
      draft.stated_type ? absl::StrCat(", which is the column's type")
                        : absl::StrCat(", unlike ", survey.fitting, " of the column's cells");
  return complain.About(*survey.misfit, "is not a ", survey.infinities > 0 ? "finite " : "", noun,
                        context, ". Correct it, pass --missing ", complain.Value(*survey.misfit),
                        " if it stands for a missing value", complain.OrRetype());
}

absl::StatusOr<std::optional<Convention>> JudgeConvention(const Draft& draft, const Survey& survey,
                                                          const Conventions& conventions,
                                                          const Complaints& complain) {
  const Terms& terms = TermsOf(survey.type);
  if (survey.evidence().is_mixed()) {
    const int later = *survey.proof[1] > *survey.proof[0];
    return complain.About(*survey.proof[later], "has ", terms.conventions[later], ", but ",
                          complain.Cite(*survey.proof[1 - later]), " has ",
                          terms.conventions[1 - later], ". Write them all one way",
                          complain.OrRetype());
  }
  std::optional<Convention> known = conventions.Stated(survey.type);
  if (!known) known = draft.stated_order;
  if (!known) known = draft.sightings.evidence.verdict();
  if (known && survey.proof[Other(*known)]) {
    return complain.About(*survey.proof[Other(*known)], "has ", terms.conventions[Other(*known)],
                          ", but the column is read with ", terms.conventions[*known], ". Pass ",
                          terms.flags, " to match the file", complain.OrRetype());
  }
  if (!known) known = survey.evidence().verdict();
  if (known || !survey.ambiguous) return known;
  if (const auto implied = conventions.Implied(survey.type)) return implied;
  const auto has_comma = [](const std::string& text) { return absl::StrContains(text, ','); };
  if (survey.type == ColumnType::kNumber && conventions.presumes_point() &&
      std::ranges::none_of(draft.column.dictionary, has_comma)) {
    return kPointOrDayFirst;
  }
  return complain.About(*survey.ambiguous, "is ambiguous: it reads as one ", terms.noun, " with ",
                        terms.conventions[0], " and as another with ", terms.conventions[1],
                        ", and nothing in the file tells which is meant. Pass ", terms.flags,
                        " to say so.");
}

bool IsShortCode(const std::string& text) {
  return text.size() >= 2 && text.size() <= 4 && std::ranges::all_of(text, absl::ascii_isupper);
}

}  // namespace

Conventions::Conventions(const Options& options, char delimiter)
    // Semicolons separate cells where the comma is the decimal mark and the point groups digits.
    : presumes_point_(delimiter != ';') {
  if (!options.decimal.empty()) {
    numbers_.stated = options.decimal == "." ? kPointOrDayFirst : kCommaOrMonthFirst;
  }
  if (options.day_first) dates_.stated = *options.day_first ? kPointOrDayFirst : kCommaOrMonthFirst;
}

std::optional<Convention> Conventions::Implied(ColumnType type) const {
  return Of(type).stated ? Of(type).stated : Of(type).evidence.verdict();
}

bool IsQuantitative(const Draft& draft, const Survey& survey) {
  return draft.stated_type || !(survey.holds_codes() || survey.has_many_misfits());
}

absl::StatusOr<Form> JudgeForm(const Draft& draft, const Survey& survey,
                               const Conventions& conventions, const Table& lines) {
  const Complaints complain(draft, lines);
  if (survey.misfit) return MisfitError(draft, survey, complain);
  if (survey.with_other_unit) {
    return complain.About(*survey.with_other_unit, "is not in the same unit as ",
                          complain.Cite(*survey.with_unit),
                          ". Use one currency or percent sign throughout", complain.OrRetype());
  }
  Form form{.type = survey.type, .unit = survey.unit, .takes_codes = draft.stated_type.has_value()};
  ASSIGN_OR_RETURN(form.convention, JudgeConvention(draft, survey, conventions, complain));
  if (form.type == ColumnType::kNumber && !form.convention) {
    form.convention = conventions.Implied(form.type).value_or(kPointOrDayFirst);
  }
  return form;
}

absl::Status CheckNaIsMissing(const Draft& draft, const Table& lines) {
  if (draft.markers.replace_usual_ones()) return absl::OkStatus();
  std::optional<Code> na;
  std::optional<Code> example;
  for (Code code = 0; code < std::ssize(draft.column.dictionary); ++code) {
    const std::string& text = draft.column.dictionary[code];
    if (text == "NA") na = code;
    if (draft.markers.Has(text, ColumnType::kCategory)) continue;
    if (!IsShortCode(text)) return absl::OkStatus();
    if (!example && text != "YES" && text != "NO" && text != "TRUE") example = code;
  }
  if (!na || !example) return absl::OkStatus();
  const Complaints complain(draft, lines);
  return complain.About(*na, "is ambiguous among codes such as ", complain.Value(*example),
                        ": it may be a missing value, or a code like Namibia's. Pass --missing NA "
                        "if it is missing, or --missing '' if only empty cells are.");
}

}  // namespace tabserve::csv
