#include "tabserve/runtime/plan/program.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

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
  Buffer<std::byte>& piece = workspace_.scratch_[workspace_.scratch_in_use_++];
  if (piece.size() < bytes) piece = Buffer<std::byte>(bytes);
  return piece.data();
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
  std::vector<bool> needed(slot_count_);
  std::vector<bool> is_stored(slot_count_);
  for (const Field& field : results) needed[field.slot] = true;
  for (const Field& field : stored) needed[field.slot] = is_stored[field.slot] = true;
  for (auto operation = plan.operations_.rbegin(); operation != plan.operations_.rend();
       ++operation) {
    const auto outputs = needed.begin() + operation->first_output;
    if (std::none_of(outputs, outputs + operation->output_count, std::identity())) continue;
    std::fill_n(outputs, operation->output_count, true);
    for (const Slot slot : operation->inputs) needed[slot] = true;
    nanoseconds_per_row_ += operation->nanoseconds_per_row;
    operations_.push_back(std::move(*operation));
  }
  std::ranges::reverse(operations_);

  for (Slot slot = 0; slot < slot_count_; ++slot) {
    if (!needed[slot]) continue;
    const size_t cell_bytes = CellBytes(plan.slot_kinds_[slot]);
    if (slot < plan.input_count_ || is_stored[slot]) {
      inputs_.push_back({slot, cell_bytes});
    } else {
      computed_.push_back({slot, bytes_per_row_});
      bytes_per_row_ += cell_bytes;
    }
  }
  block_rows_ = BlockRows(bytes_per_row_);
}

void Program::Run(std::span<const void* const> inputs, size_t begin, size_t end,
                  Workspace& workspace, absl::FunctionRef<void(const Results&)> take) const {
  // An even stride keeps doubles aligned after a column of codes. In a long block, the extra rows
  // keep the columns from all starting in the same cache set.
  const size_t longest = std::min(end - begin, block_rows_);
  const size_t stride = (longest + 1) / 2 * 2 + (longest >= 64 ? 8 : 0);
  if (workspace.cells_.size() < stride * bytes_per_row_) {
    workspace.cells_ = Buffer<std::byte>(stride * bytes_per_row_);
  }
  if (workspace.slots_.size() < slot_count_) workspace.slots_.resize(slot_count_);
  void** slots = workspace.slots_.data();
  for (const auto [slot, offset] : computed_)
    slots[slot] = workspace.cells_.data() + stride * offset;

  for (size_t first = begin; first < end; first += block_rows_) {
    const size_t rows = std::min(end - first, block_rows_);
    for (const auto [slot, cell_bytes] : inputs_) {
      // Block hands the plan's own inputs out only as const.
      slots[slot] = static_cast<std::byte*>(const_cast<void*>(inputs[slot])) + first * cell_bytes;
    }
    for (const Plan::Operation& operation : operations_) {
      workspace.scratch_in_use_ = 0;
      operation.kernel(Block(workspace, operation.inputs.data(), operation.first_output, rows));
    }
    take(Results(slots, first, rows));
  }
}

}  // namespace tabserve
