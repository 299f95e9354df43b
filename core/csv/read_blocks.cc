#include <algorithm>
#include <iterator>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "tabserve/csv/columns/settle.h"
#include "tabserve/csv/columns/units.h"
#include "tabserve/csv/errors.h"
#include "tabserve/csv/reader.h"
#include "tabserve/csv/reading.h"
#include "tabserve/csv/request_log.h"

namespace tabserve::csv {
namespace {

// For each wanted column, its position among `names`.
absl::StatusOr<std::vector<size_t>> MatchNames(std::span<const std::string> names,
                                               std::span<const WantedColumn> wanted) {
  absl::flat_hash_set<absl::string_view> wanted_names;
  for (const WantedColumn& column : wanted) wanted_names.insert(column.name);
  absl::flat_hash_map<absl::string_view, size_t> exact;
  absl::flat_hash_map<std::string, std::vector<size_t>> folded;
  for (size_t i = 0; i < names.size(); ++i) {
    exact[names[i]] = i;
    if (!wanted_names.contains(names[i])) folded[FoldCase(names[i])].push_back(i);
  }
  std::vector<size_t> positions;
  for (const WantedColumn& column : wanted) {
    if (const auto found = exact.find(column.name); found != exact.end()) {
      positions.push_back(found->second);
      continue;
    }
    const std::vector<size_t>& close = folded[FoldCase(column.name)];
    if (close.empty()) {
      const std::string nearest = DidYouMean(column.name, names);
      return InputError(
          "the column ", Quote(column.name), " is missing.",
          nearest.empty() ? absl::StrCat(" The file has ", QuoteList(names), ".") : nearest);
    }
    if (close.size() > 1) {
      return InputError("the column ", Quote(column.name), " could be ", Quote(names[close[0]]),
                        " or ", Quote(names[close[1]]), ". Rename one of them.");
    }
    positions.push_back(close[0]);
  }
  return positions;
}

Draft MakeDraft(const WantedColumn& wanted, size_t source, const Options& options,
                const Conventions& conventions) {
  Draft draft{.source = source, .stated_type = wanted.type, .column = {.name = wanted.name}};
  if (draft.is_stated_as_coded()) {
    draft.markers = Markers(options.missing);
    return draft;
  }
  std::vector<std::string> markers = options.missing;
  // The usual ones count anyway, and dates parse faster when none is stated.
  std::ranges::copy_if(wanted.missing_markers, std::back_inserter(markers),
                       [&](const std::string& text) { return !IsUsualMarker(text, wanted.type); });
  draft.markers = Markers(markers);
  std::optional<Convention> convention = conventions.Stated(wanted.type);
  if (wanted.type == ColumnType::kNumber) {
    convention = convention.value_or(kPointOrDayFirst);
  } else if (!convention && !wanted.datetime_format.empty()) {
    convention = wanted.datetime_format.starts_with("%m") ? kCommaOrMonthFirst : kPointOrDayFirst;
    draft.stated_order = convention;
  }
  draft.form = {.type = wanted.type, .convention = convention, .takes_codes = true};
  return draft;
}

// Turns each chunk into a table of its own. What one chunk proves holds for those after it.
class BlockReader {
 public:
  BlockReader(const Scanner& scanner, const Options& options, std::vector<WantedColumn> wanted,
              std::span<const size_t> positions)
      : wanted_(std::move(wanted)),
        conventions_(options, scanner.layout().delimiter),
        evidence_(wanted_.size()),
        unit_checks_(wanted_.size()),
        lanes_(scanner.lanes()) {
    for (const WantedColumn& column : wanted_) {
      if (column.trained && column.trained->has_decimal_comma) conventions_.StopPresumingPoint();
    }
    for (Lane& lane : lanes_) {
      lane.pieces.resize(wanted_.size());
      for (size_t i = 0; i < wanted_.size(); ++i) {
        const size_t source = scanner.layout().index_columns + positions[i];
        lane.drafts.push_back(MakeDraft(wanted_[i], source, options, conventions_));
      }
    }
  }

  void Convert(const Rows& rows, size_t lane_index) {
    Lane& lane = lanes_[lane_index];
    for (Draft& draft : lane.drafts) lane.status.Update(Fill(rows, draft, lane));
  }

  absl::StatusOr<Table> Finish(const Rows& rows, size_t lane_index) {
    Lane& lane = lanes_[lane_index];
    RETURN_IF_ERROR(lane.status);
    for (size_t i = 0; i < wanted_.size(); ++i) lane.drafts[i].sightings.evidence.Add(evidence_[i]);
    const auto read_again = [&](std::span<Draft* const> drafts) {
      for (Draft* draft : drafts) {
        draft->sightings.evidence = evidence_[draft - lane.drafts.data()];
        RETURN_IF_ERROR(Fill(rows, *draft, lane));
      }
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(SettleQuantities(lane.drafts, conventions_, rows.lines, read_again));

    Table table = rows.lines;
    for (size_t i = 0; i < wanted_.size(); ++i) {
      Draft& draft = lane.drafts[i];
      evidence_[i] = std::exchange(draft.sightings, {}).evidence;
      if (wanted_[i].type == ColumnType::kCategory) RemoveOwnMarkers(wanted_[i], draft);
      if (wanted_[i].type == ColumnType::kNumber) {
        RETURN_IF_ERROR(unit_checks_[i].Check(draft.column, wanted_[i].trained, rows.lines));
      }
      table.columns.push_back(std::exchange(draft.column, {.name = wanted_[i].name}));
    }
    return table;
  }

 private:
  // A lane's drafts keep their forms, so its next chunk is parsed as its last one turned out.
  struct Lane {
    std::vector<Draft> drafts;
    CellCoder coder;
    std::vector<Piece> pieces;
    absl::Status status;
  };

  static absl::Status Fill(const Rows& rows, Draft& draft, Lane& lane) {
    Piece& piece = lane.pieces[&draft - lane.drafts.data()];
    ConvertPiece(rows, draft, lane.coder, piece);
    return AppendPiece(rows, piece, draft);
  }

  // Those that no contract will judge: the ones stated for this file, or else a target's.
  static void RemoveOwnMarkers(const WantedColumn& wanted, Draft& draft) {
    const bool is_target = wanted.categories != nullptr && wanted.missing_markers.empty();
    if (!draft.markers.are_stated() && !is_target) return;
    RemoveMarkers(draft.column, [&](const std::string& text) {
      return draft.markers.IsStated(text) ||
             (is_target && draft.markers.Has(text, ColumnType::kCategory) &&
              std::ranges::count(*wanted.categories, text) == 0);
    });
  }

  std::vector<WantedColumn> wanted_;
  Conventions conventions_;
  std::vector<Evidence> evidence_;
  std::vector<UnitCheck> unit_checks_;
  std::vector<Lane> lanes_;
};

}  // namespace

absl::Status ReadBlocks(
    const std::string& path, const Options& options,
    absl::FunctionRef<absl::StatusOr<std::vector<WantedColumn>>(std::span<const std::string>)>
        choose,
    absl::FunctionRef<absl::Status(const Table&)> take) {
  if (IsRequestLog(path)) return ReadRequestLog(path, choose, take);
  return WithScanner(path, options, {}, [&](InputFile&, Scanner& scanner) -> absl::Status {
    const auto names = std::span(scanner.layout().names).subspan(scanner.layout().index_columns);
    ASSIGN_OR_RETURN(std::vector<WantedColumn> wanted, choose(names));
    ASSIGN_OR_RETURN(const std::vector<size_t> positions, MatchNames(names, wanted));
    scanner.EnlargeWideChunks();
    BlockReader reader(scanner, options, std::move(wanted), positions);
    const auto convert = [&](const Rows& rows, size_t lane) { reader.Convert(rows, lane); };
    const auto collect = [&](const Rows& rows, size_t lane) -> absl::Status {
      ASSIGN_OR_RETURN(const Table table, reader.Finish(rows, lane));
      return take(table);
    };
    return scanner.Run({[](const Rows&) {}, convert, collect});
  });
}

}  // namespace tabserve::csv
