// What a user of the tabserve command sees of these steps.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"

#include "tabserve/base/random.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::testing::HasSubstr;

class NeighborsCommand : public ::testing::Test {
 protected:
  // Classes a, b and c overlap, and have 60, 40 and 20 rows.
  NeighborsCommand() {
    Random random(1);
    std::string text = "x,y,label\n";
    for (int row = 0; row < 120; ++row) {
      const int label = (row % 6 >= 3) + (row % 6 == 5);
      absl::StrAppend(&text, label + random.Normal(), ",", random.Normal(), ",",
                      std::string(1, 'a' + label), "\n");
    }
    folder_.Write("rows.csv", text);
  }

  Outcome Train(const std::string& pipeline) const {
    const std::string spec =
        "{name: m, data: {path: rows.csv}, target: label, pipeline: [" + pipeline + "]}";
    return RunTabserve({"train", folder_.Write("m.yaml", spec), "--models", folder_.path()});
  }

  TempFolder folder_;
};

TEST_F(NeighborsCommand, SvcLabelsAgreeWithItsProbabilities) {
  ASSERT_EQ(Train("{svc: {probability: true, gamma: 2, class_weight: balanced}}").exit_status, 0);
  const std::vector<std::string> lines = absl::StrSplit(
      RunTabserve({"predict", folder_ / "m", folder_ / "rows.csv"}).out, '\n', absl::SkipEmpty());
  ASSERT_EQ(lines.size(), 121);
  EXPECT_EQ(lines[0], "prediction,probability_a,probability_b,probability_c");
  for (size_t row = 1; row < lines.size(); ++row) {
    const std::vector<std::string> cells = absl::StrSplit(lines[row], ',');
    const double shares[] = {std::stod(cells[1]), std::stod(cells[2]), std::stod(cells[3])};
    EXPECT_EQ(cells[0][0] - 'a', std::ranges::max_element(shares) - shares) << lines[row];
    EXPECT_NEAR(shares[0] + shares[1] + shares[2], 1, 1e-12);
  }
}

TEST_F(NeighborsCommand, AClassTooSmallInAFoldIsNamed) {
  const Outcome outcome = Train("{smote: {k_neighbors: 14}}, k_neighbors");
  EXPECT_EQ(outcome.exit_status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("class 'c' has only"));
}

TEST_F(NeighborsCommand, TakesEachFormOfSamplingStrategy) {
  for (const std::string strategy : {"not majority", "minority", "{c: 70}"}) {
    const Outcome outcome = Train("{smote: {sampling_strategy: " + strategy + "}}, k_neighbors");
    EXPECT_EQ(outcome.exit_status, 0) << outcome.err;
  }
  EXPECT_THAT(Train("{smote: {sampling_strategy: 0.5}}, svc").err, HasSubstr("is a ratio"));
}

}  // namespace
}  // namespace tabserve::testing
