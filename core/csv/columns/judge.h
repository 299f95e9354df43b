// Decides what a coded column holds, or says why that cannot be known.
#pragma once

#include <optional>

#include "absl/status/statusor.h"

#include "tabserve/csv/columns/draft.h"
#include "tabserve/csv/columns/form.h"
#include "tabserve/csv/columns/survey.h"
#include "tabserve/csv/reader.h"

namespace tabserve::csv {

// What is known of a whole file's numbers and dates.
class Conventions {
 public:
  Conventions(const Options& options, char delimiter);

  void Add(ColumnType type, const Evidence& evidence) { Of(type).evidence.Add(evidence); }
  // What the user's flag says.
  std::optional<Convention> Stated(ColumnType type) const { return Of(type).stated; }
  // The convention for a column whose own cells prove neither.
  std::optional<Convention> Implied(ColumnType type) const;
  // Whether 1.234 may be taken at face value when nothing speaks for or against that.
  bool presumes_point() const { return presumes_point_ && !numbers_.evidence.is_mixed(); }
  void StopPresumingPoint() { presumes_point_ = false; }

 private:
  struct Knowledge {
    std::optional<Convention> stated;
    Evidence evidence;
  };

  Knowledge& Of(ColumnType type) { return type == ColumnType::kNumber ? numbers_ : dates_; }
  const Knowledge& Of(ColumnType type) const {
    return type == ColumnType::kNumber ? numbers_ : dates_;
  }

  Knowledge numbers_;
  Knowledge dates_;
  bool presumes_point_;
};

// Whether the survey makes the column one of numbers or dates, though perhaps a faulty one.
bool IsQuantitative(const Draft& draft, const Survey& survey);

// The form of a quantitative column. `lines` gives the rows' lines.
absl::StatusOr<Form> JudgeForm(const Draft& draft, const Survey& survey,
                               const Conventions& conventions, const Table& lines);

// Refuses NA among values such as DE, FR and ZA.
absl::Status CheckNaIsMissing(const Draft& draft, const Table& lines);

}  // namespace tabserve::csv
