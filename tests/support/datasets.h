// Small datasets, and short ways to fit a learner on them. Failures are thrown.
//
//   const Dataset data = MakeDataset({NumberColumn("x", {1, kGap, 3})});
//   const StepFit fit = ValueOrThrow(FitStepOn(SettingsOf<spec::SimpleImputer>(""), {data}));
//   EXPECT_EQ(RowsOf(Applied(fit, data)), (Rows{{1}, {2}, {3}}));
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tabserve/train/learner/fit.h"

namespace tabserve::testing {

inline constexpr double kGap = kMissingNumber;

struct TestColumn {
  Field field;
  Cells cells;
  size_t rows;
};

TestColumn NumberColumn(const std::string& name, const std::vector<double>& cells);
// "" is a gap. The values default to those of the cells, sorted; any other cell is unknown.
TestColumn CategoryColumn(const std::string& name, const std::vector<std::string>& cells,
                          std::vector<std::string> values = {});
// The texts must outlive the column, as literals do.
TestColumn TextColumn(const std::string& name, const std::vector<absl::string_view>& cells);
// A group of indicators named after 0 to `width` - 1.
TestColumn IndicatorColumn(const std::string& name, int width, const std::vector<Code>& cells);

// Each column is an input that may be null. The target defaults to zeros.
Dataset MakeDataset(const std::vector<TestColumn>& columns, RowFacts facts = {});

// Classes named "0", "1" and so on. With none, regression.
Task MakeTask(int classes);

struct Problem {
  Dataset data;
  Task task = MakeTask(0);

  FitContext context(Remarks* remarks = nullptr) const { return {task, 42, "step", remarks}; }
};

struct ProblemShape {
  size_t rows = 200;
  // The fields are x0, x1..., then the categories c0, c1..., then the groups g0, g1...
  int numbers = 4;
  int categories = 0;
  int indicator_groups = 0;
  // Of each category or group.
  int values = 4;
  // 0 for regression.
  int classes = 2;
  // The share of number and category cells that are gaps.
  double gaps = 0;
  uint64_t seed = 1;
};

// The target is a noisy linear function of the fields, in which earlier ones of a kind count more.
Problem RandomProblem(const ProblemShape& shape);

void ParseTextProto(const std::string& text, google::protobuf::Message& message);

// A message from its text format, as in "strategy: MEDIAN".
template <typename Message>
Message SettingsOf(const std::string& text) {
  Message message;
  ParseTextProto(text, message);
  return message;
}

// These find the learner in the table by the type of its settings.
absl::StatusOr<StepFit> FitStepOn(const google::protobuf::Message& settings, const Problem& problem,
                                  Remarks* remarks = nullptr);
absl::StatusOr<ModelFit> FitModelOn(const google::protobuf::Message& settings,
                                    const Problem& problem, Remarks* remarks = nullptr);

// What the fitted steps make of rows that are being predicted.
Dataset Applied(const StepFit& fit, Dataset data);

// The features of a dataset of numbers and indicators.
using Rows = std::vector<std::vector<double>>;
Rows RowsOf(const Dataset& data);

}  // namespace tabserve::testing
