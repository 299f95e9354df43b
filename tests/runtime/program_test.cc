#include "tabserve/runtime/plan/program.h"

#include <numeric>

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
