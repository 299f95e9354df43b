// Runs whole specs through the `tabserve` command, and compares the results with those that
// scikit-learn and imbalanced-learn gave. __main__.py says how to write the golden files anew.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/text.h"
#include "tests/support/process.h"

namespace tabserve::testing {
namespace {

using Json = nlohmann::ordered_json;
using Line = std::vector<std::string>;

struct Case {
  std::string name;
  std::string golden;
};

void PrintTo(const Case& each, std::ostream* out) { *out << each.name; }

std::vector<Case> AllCases() {
  std::vector<Case> cases;
  for (const auto& file : std::filesystem::directory_iterator(SourcePath("tests/parity/golden"))) {
    if (file.path().extension() != ".jsonl") continue;
    std::ifstream lines(file.path());
    for (std::string line; std::getline(lines, line);) {
      // The name is the first value. Parsing every case would slow each test's start.
      const Line pieces = absl::StrSplit(line, absl::MaxSplits('"', 4));
      cases.push_back({file.path().stem().string() + "_" + pieces.at(3), line});
    }
  }
  std::ranges::sort(cases, {}, &Case::name);
  return cases;
}

std::string OutputOf(const std::vector<std::string>& arguments) {
  const Outcome outcome = RunTabserve(arguments);
  if (outcome.exit_status != 0) throw std::runtime_error(outcome.err);
  return outcome.out;
}

class Parity : public ::testing::TestWithParam<Case> {
 protected:
  // Returns the metadata.
  Json Train(const Json& more_keys) {
    Json spec = {{"name", "model"},
                 {"data", {{"path", SourcePath("tests/parity/tables/train.csv")}}},
                 {"holdout", {{"fraction", 0}}},
                 {"cv", {{"kind", "none"}}}};
    spec.update(golden_["spec"]);
    spec.update(more_keys);
    return Json::parse(OutputOf(
        {"train", folder_.Write("spec.yaml", spec.dump()), "--models", folder_.path(), "--json"}));
  }

  // The header and the rows that `command` prints for the test table.
  std::vector<Line> Output(const std::string& command) {
    Train(Json::object());
    const std::string csv = OutputOf({command, folder_ / "model", test_table_});
    std::vector<Line> lines;
    for (const absl::string_view line : absl::StrSplit(csv, '\n')) {
      lines.push_back(absl::StrSplit(line, ','));
    }
    return lines;
  }

  void ExpectNumbers(const std::vector<Line>& lines, size_t first_column) {
    const double tolerance = golden_["tolerance"];
    for (size_t row = 0; row < golden_["rows"].size(); ++row) {
      const Json& expected = golden_["rows"][row];
      ASSERT_EQ(lines.at(row + 1).size(), first_column + expected.size());
      for (size_t i = 0; i < expected.size(); ++i) {
        SCOPED_TRACE("row " + std::to_string(row) + ", " + lines[0][first_column + i]);
        const std::optional<double> found = ParseNumber(lines[row + 1][first_column + i]);
        ASSERT_EQ(found.has_value(), !expected[i].is_null());
        if (!found) continue;
        const double value = expected[i];
        ASSERT_NEAR(*found, value, tolerance * std::max(1.0, std::abs(value)));
      }
    }
  }

  void CheckFeatures() {
    const std::vector<Line> lines = Output("transform");
    ASSERT_EQ(lines.at(0), golden_["names"].get<Line>());
    ExpectNumbers(lines, 0);
  }

  void CheckPredictions() {
    const std::vector<Line> lines = Output("predict");
    const Line labels = golden_.value("labels", Line());
    for (size_t row = 0; row < labels.size(); ++row) {
      EXPECT_EQ(lines.at(row + 1).at(0), labels[row]) << "row " << row;
    }
    ExpectNumbers(lines, labels.empty() ? 0 : 1);
  }

  void CheckMeanScore() {
    const int seeds = golden_["seeds"];
    const std::string score = golden_["score"];
    double total = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      const Json metadata =
          Train({{"seed", seed}, {"scoring", {score}}, {"holdout", {{"path", test_table_}}}});
      total += metadata.at("test").at(score).get<double>();
    }
    EXPECT_NEAR(total / seeds, golden_["mean"].get<double>(), golden_["tolerance"].get<double>());
  }

  Json golden_ = Json::parse(GetParam().golden);
  const std::string test_table_ = SourcePath("tests/parity/tables/test.csv");
  TempFolder folder_;
};

TEST_P(Parity, Holds) {
  if (golden_["check"] == "transform") {
    CheckFeatures();
  } else if (golden_["check"] == "predict") {
    CheckPredictions();
  } else {
    CheckMeanScore();
  }
}

INSTANTIATE_TEST_SUITE_P(, Parity, ::testing::ValuesIn(AllCases()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace tabserve::testing
