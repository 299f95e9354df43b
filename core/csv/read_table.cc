#include <algorithm>
#include <limits>

#include "absl/container/flat_hash_set.h"

#include "tabserve/base/memory.h"
#include "tabserve/csv/columns/settle.h"
#include "tabserve/csv/errors.h"
#include "tabserve/csv/reader.h"
#include "tabserve/csv/reading.h"
#include "tabserve/csv/summary.h"

namespace tabserve::csv {
namespace {

template <typename T>
void MakeRoom(Buffer<T>& cells, size_t needed, size_t expected) {
  if (needed <= cells.capacity()) return;
  // Pages that are reserved and never touched cost nothing.
  cells.reserve(std::max(expected + expected / 8, 2 * cells.size()));
  AdviseFilling(cells.data(), expected * sizeof(T));
}

// One pass over the file, which appends every row to some drafts.
class Pass {
 public:
  Pass(std::span<Draft* const> drafts, const Options& options)
      : drafts_(drafts),
        limit_(options.max_table_bytes > 0 ? options.max_table_bytes : UsableMemory() / 2) {}

  // Returns a table that has only the rows' count and lines.
  absl::StatusOr<Table> Run(Scanner& scanner, absl::FunctionRef<void(const Rows&)> preview) {
    lanes_.resize(scanner.lanes());
    const auto convert = [&](const Rows& rows, size_t lane) { Convert(rows, lanes_[lane]); };
    const auto collect = [&](const Rows& rows, size_t lane) { return Collect(rows, lanes_[lane]); };
    RETURN_IF_ERROR(scanner.Run({preview, convert, collect}));
    return std::move(lines_);
  }

 private:
  struct Lane {
    CellCoder coder;
    std::vector<Piece> pieces;
  };

  void Convert(const Rows& rows, Lane& lane) const {
    lane.pieces.resize(drafts_.size());
    for (size_t i = 0; i < drafts_.size(); ++i) {
      ConvertPiece(rows, *drafts_[i], lane.coder, lane.pieces[i]);
    }
  }

  absl::Status Collect(const Rows& rows, const Lane& lane) {
    for (const Table::LineRun run : rows.lines.line_runs) {
      const size_t row = lines_.rows + run.row;
      if (lines_.LineOf(row) != run.line) lines_.line_runs.push_back({row, run.line});
    }
    lines_.rows += rows.size();
    const size_t expected =
        rows.progress > 0 ? std::max(lines_.rows, static_cast<size_t>(lines_.rows / rows.progress))
                          : lines_.rows;
    RETURN_IF_ERROR(CheckMemory(expected));
    for (size_t i = 0; i < drafts_.size(); ++i) {
      Draft& draft = *drafts_[i];
      if (!draft.form) MakeRoom(draft.column.codes, lines_.rows, std::min(expected, most_rows_));
      if (draft.form && !draft.sightings.has_misfit) {
        MakeRoom(draft.column.numbers, lines_.rows, std::min(expected, most_rows_));
      }
      RETURN_IF_ERROR(AppendPiece(rows, lane.pieces[i], draft));
    }
    return absl::OkStatus();
  }

  absl::Status CheckMemory(size_t expected_rows) {
    size_t row_bytes = 1;
    size_t other_bytes = lines_.line_runs.size() * sizeof(Table::LineRun);
    for (const Draft* draft : drafts_) {
      row_bytes += draft->form ? sizeof(double) : sizeof(Code);
      other_bytes += draft->dictionary.bytes();
    }

    most_rows_ = std::min<size_t>(limit_ / row_bytes, std::numeric_limits<Code>::max());
    // Once there are enough rows to judge by, a file that is far too large need not be read on.
    const bool will_not_fit =
        lines_.rows * row_bytes > (32 << 20) && expected_rows > 2 * most_rows_;
    const bool fits = lines_.rows <= most_rows_ && lines_.rows * row_bytes + other_bytes <= limit_;
    if (fits && !will_not_fit) return absl::OkStatus();
    return LineError(lines_.LineOf(lines_.rows - 1), "the table ", fits ? "will need" : "needs",
                     " more memory than the limit of ", limit_,
                     " bytes. Use fewer rows or columns, or raise it with --max-table-bytes.");
  }

  std::span<Draft* const> drafts_;
  size_t limit_;
  size_t most_rows_ = 0;
  std::vector<Lane> lanes_;
  Table lines_;
};

std::vector<Draft> MakeDrafts(const Layout& layout, const Options& options,
                              const TypeHints& hints) {
  const absl::flat_hash_set<std::string> skipped(hints.skipped.begin(), hints.skipped.end());
  std::vector<Draft> drafts;
  drafts.reserve(layout.names.size());
  for (size_t source = layout.index_columns; source < layout.names.size(); ++source) {
    const std::string& name = layout.names[source];
    if (skipped.contains(name)) continue;
    drafts.push_back(
        {.source = source, .markers = Markers(options.missing), .column = {.name = name}});
    if (const auto hint = hints.types.find(name); hint != hints.types.end()) {
      drafts.back().stated_type = hint->second;
    }
  }
  return drafts;
}

// Fills the drafts and settles their types. Returns a table with no columns yet.
absl::StatusOr<Table> ReadDrafts(InputFile& file, Scanner& scanner, const Options& options,
                                 std::span<Draft> drafts) {
  Conventions conventions(options, scanner.layout().delimiter);
  std::vector<Draft*> all;
  for (Draft& draft : drafts) all.push_back(&draft);
  const auto guess = [&](const Rows& rows) { GuessForms(rows, conventions, drafts); };
  ASSIGN_OR_RETURN(Table table, Pass(all, options).Run(scanner, guess));
  if (table.rows == 0) return InputError("the file has a header but no rows.");

  const auto read_again = [&](std::span<Draft* const> some) -> absl::Status {
    RETURN_IF_ERROR(file.Rewind());
    ASSIGN_OR_RETURN(Scanner again, Scanner::Open(file, options));
    if (again.layout().names == scanner.layout().names) {
      ASSIGN_OR_RETURN(const Table lines, Pass(some, options).Run(again, [](const Rows&) {}));
      if (lines.rows == table.rows) return absl::OkStatus();
    }
    return InputError("the file changed while it was being read.");
  };
  RETURN_IF_ERROR(SettleQuantities(drafts, conventions, table, read_again));
  for (Draft& draft : drafts) {
    if (draft.column.type != ColumnType::kCategory) continue;
    RETURN_IF_ERROR(CheckNaIsMissing(draft, table));
    RemoveMarkers(draft.column, [&](const std::string& text) {
      return draft.markers.Has(text, ColumnType::kCategory);
    });
  }
  return table;
}

}  // namespace

absl::StatusOr<LoadedTable> ReadTable(const std::string& path, const Options& options,
                                      const TypeHints& hints) {
  LoadedTable loaded;
  const auto read = [&](InputFile& file, Scanner& scanner) -> absl::Status {
    const Layout& layout = scanner.layout();
    std::vector<Draft> drafts = MakeDrafts(layout, options, hints);
    ASSIGN_OR_RETURN(loaded.table, ReadDrafts(file, scanner, options, drafts));
    loaded.sha256 = file.Sha256Hex();
    loaded.dialect = layout.notes;
    DescribeForms(drafts, loaded.dialect);

    std::vector<Table::Column>& columns = loaded.table.columns;
    for (const std::string& name : std::span(layout.names).subspan(layout.index_columns)) {
      columns.push_back({.name = name, .type = ColumnType::kText});
    }
    for (Draft& draft : drafts) {
      // The summary has named the markers that were seen. Later rows may hold the others too.
      draft.column.missing_markers = draft.markers.InEffect(draft.column.type);
      columns[draft.source - layout.index_columns] = std::move(draft.column);
    }
    return options.keep_last_row ? absl::OkStatus() : CheckForSums(loaded.table);
  };
  RETURN_IF_ERROR(
      WithScanner(path, options, {.checksum = hints.checksum, .rewinding = true}, read));
  return loaded;
}

}  // namespace tabserve::csv
