// The parser of `derive`, and the kernels of whatever it accepts.
#include <cmath>

#include "tabserve/base/text.h"
#include "tabserve/runtime/derived/derived.h"
#include "tabserve/runtime/plan/program.h"
#include "tabserve/runtime/steps/fields.h"
#include "tabserve/train/derived/formula.h"
#include "tests/fuzz/fuzzer.h"

namespace tabserve::testing {
namespace {

void Evaluate(absl::string_view text) {
  Schema fields = {
      {.name = "x"},
      {.name = "net pay"},
      {.name = "sex", .kind = FieldKind::kCategory, .values = ShareValues(std::vector{"f", "m"})}};
  absl::StatusOr<Formula> formula = ParseFormula(text, fields);
  if (!formula.ok()) {
    Require(absl::IsInvalidArgument(formula.status()), "a refusal blames the input");
    Require(IsUtf8(formula.status().message()), "a refusal is UTF-8");
    return;
  }
  fitted::Derive step;
  *step.add_columns() = std::move(formula->column);
  Plan plan(fields);
  const absl::StatusOr<Schema> output = PlanDerive(step, fields, plan);
  if (!output.ok()) {
    Require(output.status().message().find("no number") != absl::string_view::npos,
            "only a category can keep a parsed formula from being planned");
    return;
  }
  const double x[] = {0, -2.5, 1e308, kMissingNumber};
  const double pay[] = {3, 0, -1e-300, 7};
  const Code sex[] = {0, 1, kUnknownCode, kMissingCode};
  const void* const columns[] = {x, pay, sex};
  Workspace workspace;
  Program(std::move(plan), {&output->back(), 1})
      .Run(columns, 0, 4, workspace, [&](const Program::Results& block) {
        for (const double cell : block.cells<double>(output->back())) {
          Require(!std::isinf(cell), "a result is finite or missing");
        }
      });
}

}  // namespace
}  // namespace tabserve::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tabserve::testing::Evaluate({reinterpret_cast<const char*>(data), size});
  return 0;
}
