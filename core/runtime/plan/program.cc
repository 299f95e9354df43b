#include "tabserve/runtime/plan/program.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "tabserve/base/memory.h"
#include "tabserve/runtime/math/vectorized.h"

namespace tabserve {
namespace {

// A block should stay in the second-level cache, yet be long enough to pay for calling each kernel.
size_t BlockRows(size_t bytes_per_row) {
  constexpr size_t kCacheBytes = 256 << 10;
  constexpr size_t kMostBytes = 64 << 20;
  const size_t row = std::max<size_t>(bytes_per_row, 1);
  const size_t fewest = std::clamp<size_t>(kMostBytes / row, 2, 128);
  return std::bit_floor(std::clamp(kCacheBytes / row, fewest, kMaxBlockRows));
}

template <typename T, typename Predicate>
void Flag(std::span<const T> cells, Predicate trips, uint8_t* flags) {
  Vectorized([=] {
    uint8_t* out = flags;
    for (const T cell : cells) *out++ |= trips(cell) ? 1 : 0;
  });
}

}  // namespace

void* Block::ScratchBytes(size_t bytes) const {
  if (workspace_.scratch_in_use_ == workspace_.scratch_.size()) workspace_.scratch_.emplace_back();
  return RoomFor(bytes, workspace_.scratch_[workspace_.scratch_in_use_++]);
}

void Program::Results::FlagTripped(const Plan::Check& check, uint8_t* flags) const {
  const Field& field = check.field;
  const auto is_missing = [](auto cell) { return IsMissing(cell); };
  if (check.kind != Plan::Check::kRefuseMissing) {
    Flag(cells<Code>(field), [](Code code) { return code == kUnknownCode; }, flags);
  } else if (field.kind == FieldKind::kCategory) {
    Flag(cells<Code>(field), is_missing, flags);
  } else if (field.kind == FieldKind::kText) {
    Flag(cells<absl::string_view>(field), is_missing, flags);
  } else {
    Flag(cells<double>(field), is_missing, flags);
  }
}

void Program::Results::FindTripped(const Plan::Check& check,
                                   absl::FunctionRef<void(size_t)> found) const {
  std::array<uint8_t, kMaxBlockRows> flags;
  std::fill_n(flags.begin(), rows_, 0);
  FlagTripped(check, flags.data());
  const absl::string_view all(reinterpret_cast<const char*>(flags.data()), rows_);
  for (size_t row = all.find('\1'); row != absl::string_view::npos; row = all.find('\1', row + 1)) {
    found(first_row_ + row);
  }
}

Program::Program(Plan plan, std::span<const Field> results, std::span<const Field> stored)
    : slot_count_(plan.slot_kinds_.size()) {
  std::vector<Slot> wanted;
  std::vector<bool> is_external(slot_count_);
  std::fill_n(is_external.begin(), plan.input_count_, true);
  for (const Field& field : results) wanted.push_back(field.slot);
  for (const Field& field : stored) {
    wanted.push_back(field.slot);
    is_external[field.slot] = true;
  }
  std::vector<Plan::Operation> operations = InOrderOfNeed(plan, wanted);
  LayOut(operations, plan.slot_kinds_, wanted, is_external);
  block_rows_ = BlockRows(bytes_per_row_);
  calls_.reserve(operations.size());
  for (Plan::Operation& operation : operations) {
    calls_.push_back({std::move(operation.kernel), static_cast<uint32_t>(arguments_.size()),
                      operation.first_output});
    arguments_.insert(arguments_.end(), operation.inputs.begin(), operation.inputs.end());
    nanoseconds_per_row_ += operation.nanoseconds_per_row;
  }
}

std::vector<Plan::Operation> Program::InOrderOfNeed(Plan& plan, std::span<const Slot> wanted) {
  // Null for an input, and once the operation has been reached.
  std::vector<Plan::Operation*> makers(plan.slot_kinds_.size());
  for (Plan::Operation& operation : plan.operations_) {
    std::fill_n(makers.begin() + operation.first_output, operation.output_count, &operation);
  }
  // Chains of operations can be too long for recursion.
  struct Visit {
    Plan::Operation* operation;
    std::span<const Slot> unmet;
  };
  std::vector<Visit> path = {{nullptr, wanted}};
  std::vector<Plan::Operation> ordered;
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.unmet.empty()) {
      if (visit.operation != nullptr) ordered.push_back(std::move(*visit.operation));
      path.pop_back();
      continue;
    }
    Plan::Operation* maker = makers[visit.unmet.front()];
    visit.unmet = visit.unmet.subspan(1);
    if (maker == nullptr) continue;
    std::fill_n(makers.begin() + maker->first_output, maker->output_count, nullptr);
    path.push_back({maker, maker->inputs});
  }
  return ordered;
}

void Program::LayOut(std::span<const Plan::Operation> operations, std::span<const FieldKind> kinds,
                     std::span<const Slot> wanted, const std::vector<bool>& is_external) {
  std::vector<int> readers(slot_count_);
  for (const Slot slot : wanted) ++readers[slot];
  for (const Plan::Operation& operation : operations) {
    for (const Slot slot : operation.inputs) ++readers[slot];
  }
  for (Slot slot = 0; slot < slot_count_; ++slot) {
    if (is_external[slot] && readers[slot] > 0) inputs_.push_back({slot, CellBytes(kinds[slot])});
  }

  std::vector<size_t> offsets(slot_count_);
  std::map<size_t, std::vector<size_t>> vacant_by_size;
  const auto place = [&](Slot slot) {
    const size_t size = CellBytes(kinds[slot]);
    std::vector<size_t>& vacant = vacant_by_size[size];
    if (vacant.empty()) vacant.push_back(std::exchange(bytes_per_row_, bytes_per_row_ + size));
    computed_.push_back({slot, offsets[slot] = vacant.back()});
    vacant.pop_back();
  };
  const auto vacate_if_unneeded = [&](Slot slot) {
    if (readers[slot] > 0 || is_external[slot]) return;
    vacant_by_size[CellBytes(kinds[slot])].push_back(offsets[slot]);
  };
  // Outputs are placed before inputs are given up, since kernels rely on them not overlapping.
  for (const Plan::Operation& operation : operations) {
    const Slot end = operation.first_output + operation.output_count;
    for (Slot slot = operation.first_output; slot < end; ++slot) {
      if (!is_external[slot]) place(slot);
    }
    for (Slot slot = operation.first_output; slot < end; ++slot) vacate_if_unneeded(slot);
    for (const Slot slot : operation.inputs) {
      --readers[slot];
      vacate_if_unneeded(slot);
    }
  }
}

void Program::Run(std::span<const void* const> inputs, size_t begin, size_t end,
                  Workspace& workspace, absl::FunctionRef<void(const Results&)> take) const {
  // An even stride keeps doubles aligned after a column of codes. In a long block, the extra rows
  // keep the columns from all starting in the same cache set.
  const size_t longest = std::min(end - begin, block_rows_);
  const size_t stride = (longest + 1) / 2 * 2 + (longest >= 64 ? 8 : 0);
  std::byte* const cells = RoomFor(stride * bytes_per_row_, workspace.cells_);
  if (workspace.slots_.size() < slot_count_) workspace.slots_.resize(slot_count_);
  void** slots = workspace.slots_.data();
  for (const auto [slot, offset] : computed_) slots[slot] = cells + stride * offset;

  for (size_t first = begin; first < end; first += block_rows_) {
    const size_t rows = std::min(end - first, block_rows_);
    for (const auto [slot, cell_bytes] : inputs_) {
      // Block hands the plan's own inputs out only as const.
      slots[slot] = static_cast<std::byte*>(const_cast<void*>(inputs[slot])) + first * cell_bytes;
    }
    for (const Call& call : calls_) {
      workspace.scratch_in_use_ = 0;
      call.kernel(Block(workspace, arguments_.data() + call.first_input, call.first_output, rows));
    }
    take(Results(slots, first, rows));
  }
}

}  // namespace tabserve
