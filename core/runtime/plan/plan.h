// A fitted step is applied by adding kernels to a plan, which is then compiled into a Program.
// Training and serving both go through here, so they cannot disagree.
//
//   absl::StatusOr<Schema> PlanHalving(const fitted::Halving&, const Schema& input, Plan& plan) {
//     ASSIGN_OR_RETURN(Schema fields, plan.Numbers(input));
//     for (Field& field : fields) {
//       field = plan.Map<double, double>(field, field, [](double x) { return x / 2; });
//     }
//     return fields;
//   }
//
// Returning a field as it came, reordering fields and leaving them out cost nothing when the
// program runs. Kernels whose outputs end up unused are dropped, so prefer one kernel a field.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/runtime/math/vectorized.h"
#include "tabserve/runtime/plan/block.h"
#include "tabserve/runtime/plan/schema.h"

namespace tabserve {

// A kernel that computes its one number from the same row's one or two, in wide vectors.
template <typename Function>
Kernel NumberKernel(Function function) {
  return [function](const Block& block) {
    const auto loop = [function](const double* x, const double* y, double* __restrict out,
                                 size_t rows) {
      for (size_t row = 0; row < rows; ++row) {
        if constexpr (std::invocable<Function, double>) {
          out[row] = function(x[row]);
        } else {
          out[row] = function(x[row], y[row]);
        }
      }
    };
    const double* x = block.input<double>(0).data();
    const double* y = std::invocable<Function, double> ? x : block.input<double>(1).data();
    const std::span<double> out = block.output<double>(0);
    if (out.size() == 1) return loop(x, y, out.data(), 1);
    Vectorized([=] { loop(x, y, out.data(), out.size()); });
  };
}

class Plan {
 public:
  // Cells that are looked at after each block has run.
  struct Check {
    enum Kind : uint8_t { kRefuseMissing, kRefuseUnknown, kCountUnknown };
    Kind kind;
    Field field;
  };

  // Gives each field of `input` its slot.
  explicit Plan(Schema& input);

  // Adds a kernel, and returns `outputs` with their slots. `nanoseconds_per_row` is a rough figure
  // that tells the server which requests are too slow to answer in place; the default suits a
  // kernel that spends a few instructions on each cell.
  Schema Add(std::span<const Field> inputs, Schema outputs, Kernel kernel,
             double nanoseconds_per_row = 0);

  // Adds a kernel that computes each cell of `output` from the same row's cell of `input`.
  template <typename In, typename Out, typename Function>
  Field Map(const Field& input, Field output, Function function) {
    Kernel kernel = [function = std::move(function)](const Block& block) {
      const In* __restrict in = block.input<In>(0).data();
      Out* __restrict out = block.output<Out>(0).data();
      for (size_t row = 0, rows = block.rows(); row < rows; ++row) out[row] = function(in[row]);
    };
    return AddOne(input, std::move(output), std::move(kernel));
  }

  // Add, for one input and one output.
  Field AddOne(const Field& input, Field output, Kernel kernel);

  // `input` with each group of indicators expanded into number fields. Fails on any other kind.
  absl::StatusOr<Schema> Numbers(const Schema& input);

  // Rows in which the field is missing are refused. Call MarkComplete on fields that are passed on.
  void RequireComplete(const Field& field);
  // Rows in which this category field is unknown are refused.
  void RequireKnown(const Field& field);
  // Unknown values of this category field are counted. The contract does so for its own columns.
  void CountUnknown(const Field& field);

  std::span<const Check> checks() const { return checks_; }

 private:
  friend class Program;

  struct Operation {
    Kernel kernel;
    std::vector<Slot> inputs;
    Slot first_output;
    Slot output_count;
    double nanoseconds_per_row;
  };

  size_t input_count_;
  std::vector<FieldKind> slot_kinds_;
  std::vector<Operation> operations_;
  std::vector<Check> checks_;
};

// For planners, which must trust nothing in a fitted message: fails unless `found` is `expected`.
absl::Status CheckCount(absl::string_view what, size_t found, size_t expected);
// Fails unless `index` is below `size`.
absl::Status CheckIndex(absl::string_view what, int64_t index, size_t size);
// Fails unless `field` is of that kind.
absl::Status CheckKind(const Field& field, FieldKind kind);

}  // namespace tabserve
