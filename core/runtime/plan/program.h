#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"

#include "tabserve/runtime/plan/plan.h"

namespace tabserve {

// The kernels of a plan that some results depend on, with memory laid out for a block of rows.
// Each kernel runs just before the first that needs it, and memory is reused once it has been read,
// so a column passes through all its steps while it is in the cache. Immutable, so threads may
// share it.
class Program {
 public:
  // The cells of one block, once every kernel has run on it.
  class Results {
   public:
    size_t first_row() const { return first_row_; }
    size_t rows() const { return rows_; }
    // `field` must be one of the results that the program was compiled for.
    template <typename T>
    std::span<const T> cells(const Field& field) const {
      return {static_cast<const T*>(slots_[field.slot]), rows_};
    }
    // Sets to 1 the flag of each of the block's rows whose cell trips the check. Its field must be
    // one of the results.
    void FlagTripped(const Plan::Check& check, uint8_t* flags) const;
    // Calls `found` with the number of each such row.
    void FindTripped(const Plan::Check& check, absl::FunctionRef<void(size_t row)> found) const;

   private:
    friend class Program;
    Results(void* const* slots, size_t first_row, size_t rows)
        : slots_(slots), first_row_(first_row), rows_(rows) {}

    void* const* slots_;
    size_t first_row_;
    size_t rows_;
  };

  Program() = default;
  // Kernels write the `stored` fields straight into the caller's columns, which Run finds among its
  // `inputs` at those fields' slots.
  Program(Plan plan, std::span<const Field> results, std::span<const Field> stored = {});

  // Runs rows [begin, end) a block at a time, handing each block's results to `take`. `inputs`
  // points to row 0 of each field that the plan began with.
  void Run(std::span<const void* const> inputs, size_t begin, size_t end, Workspace& workspace,
           absl::FunctionRef<void(const Results&)> take) const;

  size_t block_rows() const { return block_rows_; }
  double nanoseconds_per_row() const { return nanoseconds_per_row_; }
  size_t kernel_count() const { return calls_.size(); }

 private:
  struct Placement {
    Slot slot;
    // For an input, the size of a cell. Otherwise where it lies, in bytes for each row.
    size_t bytes;
  };

  struct Call {
    Kernel kernel;
    // A position in arguments_.
    uint32_t first_input;
    Slot first_output;
  };

  // The operations that the slots depend on, each after those that it needs.
  static std::vector<Plan::Operation> InOrderOfNeed(Plan& plan, std::span<const Slot> wanted);
  // `is_external` marks the slots whose cells are the caller's.
  void LayOut(std::span<const Plan::Operation> operations, std::span<const FieldKind> kinds,
              std::span<const Slot> wanted, const std::vector<bool>& is_external);

  std::vector<Call> calls_;
  std::vector<Slot> arguments_;
  std::vector<Placement> inputs_;
  std::vector<Placement> computed_;
  size_t slot_count_ = 0;
  size_t bytes_per_row_ = 0;
  size_t block_rows_ = kMaxBlockRows;
  double nanoseconds_per_row_ = 0;
};

}  // namespace tabserve
