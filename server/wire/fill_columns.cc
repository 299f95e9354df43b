// The column form of both protocols.
#include <algorithm>
#include <limits>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/server/wire/batch_filler.h"
#include "tabserve/server/wire/elements.h"
#include "tabserve/server/wire/parse.h"
#include "tabserve/v1/prediction.pb.h"

namespace tabserve::server {
namespace {

// Open Inference has no null, and these are what Python clients make of one.
constexpr absl::string_view kPythonNulls[] = {"", "None", "nan", "<NA>", "NaT"};

enum class Outcome : uint8_t { kRead, kLongText, kWrongLength };

template <bool kHasNulls>
struct Sink {
  template <typename Cell>
  void Put(Cell cell) {
    if constexpr (std::is_same_v<Cell, absl::string_view>) {
      if (cell.size() > max_text_bytes) [[unlikely]] {
        has_long_text = true;
        return;
      }
    }
    if (kHasNulls && is_null[row] != 0) {
      writer.SetNull(row++);
    } else {
      writer.Set(row++, cell);
    }
  }

  Batch::Writer writer;
  const uint8_t* is_null;
  size_t max_text_bytes;
  size_t row = 0;
  bool has_long_text = false;
};

template <bool kHasNulls>
[[gnu::flatten]] Outcome Pour(const WireColumn& source, Sink<kHasNulls> sink) {
  const bool is_whole = ReadElements(source, sink);
  if (sink.has_long_text) return Outcome::kLongText;
  return is_whole ? Outcome::kRead : Outcome::kWrongLength;
}

bool IsRawFloats(const WireColumn& source) {
  return source.cells.field == 0 &&
         (source.element == Element::kDouble || source.element == Element::kFloat);
}

// A column of numbers takes any such cell as it is, so none needs a look of its own.
void CopyRawFloats(const WireColumn& source, double* numbers) {
  struct {
    double* next;
    void Put(double cell) { *next++ = cell; }
  } sink{numbers};
  if (source.element == Element::kDouble) return ReadFixed<double>(source.cells.message, sink);
  ReadFixed<float, double>(source.cells.message, sink);
}

// A code too large for a Code becomes the largest, which no dictionary has.
void ReadCodes(const FieldPath& path, std::span<Code> codes) {
  Code* out = codes.data();
  ForEachRun(path, WireType::varint, [&](absl::string_view run) {
    // With a dictionary of up to 128 texts, each code is one byte.
    if (CountRun(run, WireType::varint) == run.size()) {
      out = std::copy(run.begin(), run.end(), out);
      return;
    }
    ForEachVarintIn(run, [&](uint32_t code) {
      *out++ = static_cast<Code>(std::min<uint32_t>(code, std::numeric_limits<Code>::max()));
    });
  });
}

// The rows whose code is past the end of the dictionary. They are made missing.
std::vector<size_t> TakeStrayRows(std::span<Code> codes, Code dictionary_size) {
  int any = 0;
  for (const Code code : codes) any |= code >= dictionary_size ? 1 : 0;
  std::vector<size_t> rows;
  for (size_t row = 0; any != 0 && row < codes.size(); ++row) {
    if (codes[row] < dictionary_size) continue;
    codes[row] = kMissingCode;
    rows.push_back(row);
  }
  return rows;
}

// Blames the columns whose length is not the median, which most of them have.
void RefuseLengths(const BatchFiller::Job& job, Findings& findings) {
  std::vector<const WireColumn*> columns;
  for (const WireColumn& column : job.request.columns) {
    if (!column.flaw) columns.push_back(&column);
  }
  std::ranges::stable_sort(columns, {}, &WireColumn::rows);
  for (const WireColumn* column : columns) {
    const WireColumn& usual = *columns[columns.size() / 2];
    if (column->rows == usual.rows) continue;
    // Causes are logged, so a name that only the caller knows stays in the description.
    const bool is_known = job.contract.Find(column->name).has_value();
    findings.Refuse(Violation::kLengthMismatch, is_known ? column->name : "", std::nullopt, [&] {
      return absl::StrCat(is_known ? "it" : "column " + Quote(column->name), " has ",
                          Counted(column->rows, "value"), ", but ", Quote(usual.name), " has ",
                          usual.rows, ". Give every column one for each row.");
    });
  }
}

}  // namespace

absl::Status BatchFiller::FillColumns(const Job& job, Batch& batch) {
  const Request& request = job.request;
  // Memory is laid out only for cells that the request really holds.
  const size_t full_columns = std::ranges::count(request.columns, request.rows, &WireColumn::rows);
  const bool can_fill = full_columns >= job.contract.columns().size();
  Batch::Options options{.unknown_values_kept = job.unknown_values_kept};
  if (request.protocol == Protocol::kOpenInference) options.null_spellings = kPythonNulls;
  batch.Reset(job.contract, can_fill ? request.rows : 0, options);

  Findings& findings = batch.findings();
  if (full_columns < request.columns.size()) RefuseLengths(job, findings);
  matcher_.Begin({&job.contract, &findings, job.tolerated});
  for (const WireColumn& source : request.columns) {
    const int column = matcher_.Match(source.name);
    if (column == ColumnMatcher::kNone) continue;
    if (source.flaw) {
      findings.Refuse(source.flaw->reason, source.name, std::nullopt,
                      [&] { return source.flaw->description; });
      continue;
    }
    if (source.rows != batch.rows()) continue;
    if (double* numbers = batch.NumbersOf(column); numbers != nullptr && IsRawFloats(source)) {
      CopyRawFloats(source, numbers);
    } else {
      RETURN_IF_ERROR(FillColumn(job, source, column, batch));
    }
  }
  matcher_.End();
  if (!findings.refused_whole()) batch.Finish();
  return absl::OkStatus();
}

bool BatchFiller::ReadNullRows(const WireColumn& source, Findings& findings) {
  is_null_.assign(source.rows, 0);
  std::optional<uint32_t> outside;
  ForEachVarint({source.cells.message, 0, v1::Column::kNullRowsFieldNumber}, [&](uint32_t row) {
    if (row < source.rows) {
      is_null_[row] = 1;
    } else {
      outside = row;
    }
  });
  if (!outside) return true;
  findings.Refuse(Violation::kLengthMismatch, source.name, std::nullopt, [&] {
    return absl::StrCat("null_rows has row ", *outside, ", but the column has ",
                        Counted(source.rows, "value"),
                        ". Rows count from 0, and a null keeps its slot.");
  });
  return false;
}

absl::Status BatchFiller::FillColumn(const Job& job, const WireColumn& source, int column,
                                     Batch& batch) {
  if (source.has_null_rows && !ReadNullRows(source, batch.findings())) return absl::OkStatus();
  if (source.element == Element::kCodedText) return FillCoded(job, source, column, batch);

  const Batch::Writer writer = batch.WriterOf(column);
  const Outcome outcome = source.has_null_rows
                              ? Pour<true>(source, {writer, is_null_.data(), job.limits.cell_bytes})
                              : Pour<false>(source, {writer, nullptr, job.limits.cell_bytes});
  if (outcome == Outcome::kLongText) return LongTextError(source.name, job.limits);
  if (outcome == Outcome::kWrongLength) {
    batch.findings().Refuse(Violation::kLengthMismatch, source.name, std::nullopt, [&] {
      return absl::StrCat("its data is not the ", Counted(source.rows, "BYTES element"),
                          " that its shape calls for, each four bytes of length and a text.");
    });
  }
  return absl::OkStatus();
}

absl::Status BatchFiller::FillCoded(const Job& job, const WireColumn& source, int column,
                                    Batch& batch) {
  FieldPath texts = source.cells;
  texts.field = v1::Column::Coded::kDictionaryFieldNumber;
  dictionary_.clear();
  size_t longest = 0;
  ForEachText(texts, [&](absl::string_view text) {
    if (dictionary_.size() <= job.limits.rows) dictionary_.push_back(text);
    longest = std::max(longest, text.size());
  });
  if (longest > job.limits.cell_bytes) return LongTextError(source.name, job.limits);
  if (dictionary_.size() > job.limits.rows) {
    return LimitError(absl::StrCat("the dictionary of column ", Quote(source.name), " is too long"),
                      "--max-rows", job.limits.rows, "Send only the texts that are used.");
  }

  codes_.resize(source.rows);
  ReadCodes(source.cells, codes_);
  if (source.has_null_rows) {
    std::ranges::transform(codes_, is_null_, codes_.begin(), [](Code code, uint8_t is_null) {
      return is_null != 0 ? kMissingCode : code;
    });
  }
  const std::vector<size_t> stray_rows =
      TakeStrayRows(codes_, static_cast<Code>(dictionary_.size()));

  // Steps read a free text once for each row, however few times it was sent.
  if (job.contract.columns()[column].type == ColumnType::kText) {
    size_t bytes = 0;
    for (const Code code : codes_) bytes += IsMissing(code) ? 0 : dictionary_[code].size();
    if (bytes > job.limits.request_bytes) {
      return LimitError(absl::StrCat("column ", Quote(source.name), " is too large once decoded"),
                        "--max-request-bytes", job.limits.request_bytes);
    }
  }
  batch.SetCoded(column, dictionary_, codes_);
  for (const size_t row : stray_rows) {
    batch.SetWrongType(column, row, "a code that is not in the dictionary");
  }
  return absl::OkStatus();
}

}  // namespace tabserve::server
