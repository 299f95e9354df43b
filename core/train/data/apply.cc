#include "tabserve/train/data/apply.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"

#include "tabserve/base/memory.h"
#include "tabserve/base/status.h"
#include "tabserve/runtime/plan/program.h"
#include "tabserve/runtime/planner.h"
#include "tabserve/train/parallel.h"

namespace tabserve {
namespace {

// Rows that take about this long, so that slow kernels spread over the threads too.
size_t RowsPerTask(const Program& program) {
  constexpr double kTaskNanoseconds = 200'000;
  // Kernels that compare rows work on tiles, which a multiple of this fills.
  constexpr size_t kTileRows = 40;
  const size_t block = program.block_rows();
  const auto rows =
      static_cast<size_t>(kTaskNanoseconds / std::max(program.nanoseconds_per_row(), 3.0));
  return rows >= block ? rows / block * block
                       : std::min(std::max<size_t>(rows / kTileRows, 1) * kTileRows, block);
}

absl::Status CheckFitsInMemory(const Schema& fields, size_t first_computed, size_t rows) {
  double bytes = 0;
  for (const Field& field : fields) {
    if (field.slot >= first_computed) bytes += static_cast<double>(rows * CellBytes(field.kind));
  }
  static const auto kLimit = static_cast<double>(UsableMemory()) / 2;
  if (bytes <= kLimit) return absl::OkStatus();
  return InputError(absl::StrFormat(
      "its %d rows of %d features would take %.3g GB, over half of the memory. Make fewer "
      "features, and scale numbers before one-hot encoding, which keeps indicators compact.",
      rows, FeatureCount(fields), bytes / 1e9));
}

Dataset WithoutRefusedRows(Dataset data, std::span<const uint8_t> is_refused) {
  if (std::ranges::count(is_refused, 1) == 0) return data;
  Buffer<RowIndex> kept(is_refused.size());
  size_t count = 0;
  for (RowIndex row = 0; row < is_refused.size(); ++row) {
    kept[count] = row;
    count += 1 - is_refused[row];
  }
  kept.resize(count);
  return data.TakeRows(kept);
}

}  // namespace

absl::StatusOr<Dataset> RunPlan(
    const Dataset& data,
    absl::FunctionRef<absl::StatusOr<Schema>(const Schema&, Plan&)> add_kernels) {
  Schema input = data.schema;
  Plan plan(input);
  Dataset result{.facts = data.facts};
  ASSIGN_OR_RETURN(result.schema, add_kernels(input, plan));
  RETURN_IF_ERROR(CheckFitsInMemory(result.schema, input.size(), data.rows()));

  std::vector<Cells> cells_by_slot = data.columns;
  for (const Field& field : result.schema) {
    if (field.slot >= cells_by_slot.size()) cells_by_slot.resize(field.slot + 1);
    Cells& cells = cells_by_slot[field.slot];
    if (cells == nullptr) cells = MakeCells(Buffer<std::byte>(data.rows() * CellBytes(field.kind)));
    result.columns.push_back(cells);
  }
  std::vector<Plan::Check> refusals;
  Schema checked;
  refusals.reserve(plan.checks().size());
  checked.reserve(plan.checks().size());
  for (const Plan::Check& check : plan.checks()) {
    if (check.kind == Plan::Check::kCountUnknown) continue;
    // Without its names and origins, which cost more to copy than a short column does to check.
    checked.push_back({.kind = check.field.kind, .slot = check.field.slot});
    refusals.push_back({check.kind, checked.back()});
  }
  if (cells_by_slot.size() == input.size() && checked.empty()) return result;

  const Program program(std::move(plan), checked, result.schema);
  std::vector<const void*> columns;
  for (const Cells& cells : cells_by_slot) columns.push_back(cells.get());
  std::vector<uint8_t> is_refused(refusals.empty() ? 0 : data.rows());
  ParallelChunks(data.rows(), RowsPerTask(program), [&](size_t begin, size_t end) {
    thread_local Workspace workspace;
    program.Run(columns, begin, end, workspace, [&](const Program::Results& block) {
      for (const Plan::Check& check : refusals) {
        block.FlagTripped(check, &is_refused[block.first_row()]);
      }
    });
  });
  return WithoutRefusedRows(std::move(result), is_refused);
}

absl::StatusOr<Dataset> ApplyStep(const google::protobuf::Message& fitted, const Dataset& data) {
  return RunPlan(data,
                 [&](const Schema& input, Plan& plan) { return PlanStep(fitted, input, plan); });
}

absl::StatusOr<Dataset> ExpandIndicators(const Dataset& data) {
  return RunPlan(data, [](const Schema& input, Plan& plan) { return plan.Numbers(input); });
}

}  // namespace tabserve
