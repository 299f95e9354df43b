#include "tabserve/runtime/plan/program.h"

#include <cmath>
#include <numeric>

#include "tabserve/base/random.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

std::vector<double> RunAll(const Program& program, const Field& result, const void* input,
                           size_t rows) {
  std::vector<double> all;
  Workspace workspace;
  program.Run({&input, 1}, 0, rows, workspace, [&](const Program::Results& block) {
    for (const double cell : block.cells<double>(result)) all.push_back(cell);
  });
  return all;
}

TEST(Program, RunsOnlyTheKernelsThatResultsNeed) {
  Schema input = {{.name = "x"}};
  Plan plan(input);
  const Field doubled =
      plan.Map<double, double>(input[0], input[0], [](double x) { return 2 * x; });
  plan.AddOne(doubled, doubled, [](const Block&) { FAIL() << "an unused kernel ran"; });
  const Field result = plan.Map<double, double>(doubled, doubled, [](double x) { return x + 1; });
  const Program program(std::move(plan), {&result, 1});

  std::vector<double> cells(2 * kMaxBlockRows + 3);
  std::iota(cells.begin(), cells.end(), 0);
  const std::vector<double> all = RunAll(program, result, cells.data(), cells.size());
  ASSERT_EQ(all.size(), cells.size());
  for (size_t row = 0; row < all.size(); ++row) EXPECT_EQ(all[row], 2 * cells[row] + 1);
}

// Adds a kernel whose output i is the sum of its inputs and i, modulo 1,000.
Schema AddSums(const Schema& inputs, const Schema& outputs, Plan& plan) {
  return plan.Add(inputs, outputs, [inputs, outputs](const Block& block) {
    for (size_t out = 0; out < outputs.size(); ++out) {
      for (size_t row = 0; row < block.rows(); ++row) {
        auto sum = static_cast<Code>(out);
        for (size_t in = 0; in < inputs.size(); ++in) {
          sum += inputs[in].kind == FieldKind::kNumber
                     ? static_cast<Code>(block.input<double>(in)[row])
                     : block.input<Code>(in)[row];
        }
        if (outputs[out].kind == FieldKind::kNumber) {
          block.output<double>(out)[row] = sum % 1000;
        } else {
          block.output<Code>(out)[row] = sum % 1000;
        }
      }
    }
  });
}

TEST(Program, ReusesNoMemoryThatIsStillNeeded) {
  constexpr size_t kRows = 5;
  const std::vector<double> cells = {1, 20, 300, 4, 55};
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    Schema fields = {{.name = "x"}};
    Plan plan(fields);
    std::vector<std::vector<double>> expected = {cells};
    for (int operation = 0; operation < 30; ++operation) {
      Schema inputs(random.Below(4));
      std::vector<double> sums(kRows);
      for (Field& input : inputs) {
        input = fields[random.Below(fields.size())];
        std::ranges::transform(sums, expected[input.slot], sums.begin(), std::plus());
      }
      Schema outputs(1 + random.Below(3));
      for (Field& output : outputs) {
        if (random.Below(2) == 0) output.kind = FieldKind::kCategory;
        expected.push_back(sums);
        for (double& sum : expected.back()) sum = std::fmod(sum, 1000);
        for (double& sum : sums) ++sum;
      }
      std::ranges::copy(AddSums(inputs, outputs, plan), std::back_inserter(fields));
    }
    std::erase_if(fields, [&](const Field& field) {
      return field.kind != FieldKind::kNumber || random.Below(4) != 0;
    });
    const Program storing(plan, {}, fields);
    const Program program(std::move(plan), fields);
    for (const Field& field : fields) {
      ASSERT_EQ(RunAll(program, field, cells.data(), kRows), expected[field.slot]) << seed;
    }

    std::vector<std::vector<double>> columns(expected.size(), cells);
    std::vector<const void*> pointers;
    pointers.reserve(columns.size());
    for (const std::vector<double>& column : columns) pointers.push_back(column.data());
    Workspace workspace;
    storing.Run(pointers, 0, kRows, workspace, [](const Program::Results&) {});
    for (const Field& field : fields) ASSERT_EQ(columns[field.slot], expected[field.slot]) << seed;
  }
}

TEST(Program, ALongChainTakesNoMoreMemoryThanAShortOne) {
  Schema input = {{.name = "x"}};
  Plan plan(input);
  Field field = input[0];
  for (int link = 0; link < 100'000; ++link) {
    field = plan.Map<double, double>(field, field, [](double x) { return x + 1; });
  }
  const Program program(std::move(plan), {&field, 1});
  EXPECT_EQ(program.block_rows(), kMaxBlockRows);
  const double start = 5;
  EXPECT_THAT(RunAll(program, field, &start, 1), ::testing::ElementsAre(100'005));
}

TEST(Program, ExpandsIndicatorsIntoNamedNumbers) {
  const std::vector<std::string> values = {"a", "b"};
  Schema input = {{.name = "city",
                   .kind = FieldKind::kIndicators,
                   .values = std::make_shared<std::vector<std::string>>(values)}};
  Plan plan(input);
  const Schema numbers = ValueOrThrow(plan.Numbers(input));
  EXPECT_EQ(FieldNames(numbers), FeatureNames(input));
  const Program program(std::move(plan), numbers);
  const std::vector<Code> codes = {1, kNoIndicator, 0};
  EXPECT_THAT(RunAll(program, numbers[1], codes.data(), 3), ::testing::ElementsAre(1, 0, 0));
}

}  // namespace
}  // namespace tabserve::testing
