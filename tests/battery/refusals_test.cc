// A pipeline that cannot work is refused with the step, the column and the remedy. A dry run fits
// nothing, so these refusals come before the long work.

#include "gmock/gmock.h"

#include "tests/battery/subject.h"

namespace tabserve::testing {
namespace {

struct Impossible {
  std::string name;
  std::string drop;
  std::string pipeline;
  std::vector<std::string> named;
};

void PrintTo(const Impossible& each, std::ostream* out) { *out << each.pipeline; }

const Impossible kImpossible[] = {
    {"TextReachingAScaler",
     "when, city, color",
     "standard_scaler, decision_tree",
     {"standard_scaler", "'name'", "regex_extract"}},
    {"TextReachingAnEncoder",
     "when",
     "one_hot_encoder, decision_tree",
     {"one_hot_encoder", "'name'", "category"}},
    {"CategoriesReachingAScaler",
     "when, name",
     "min_max_scaler, decision_tree",
     {"min_max_scaler", "'city'", "encoder"}},
    {"ADatetimeReachingAModel",
     "name",
     "decision_tree",
     {"decision_tree", "'when'", "datetime_parts"}},
    {"GapsReachingSvcThroughAScaler",
     "when, name, city, color",
     "standard_scaler, svc",
     {"svc", "'a'", "imputer"}},
    {"GapsThatAnEncoderKeeps",
     "when, name, a, b, count",
     "ordinal_encoder, ridge",
     {"ridge", "'city'", "imputer"}},
    {"AnExpansionPastTheLimit",
     "when, name",
     "one_hot_encoder, {polynomial_features: {degree: 20}}, ridge",
     {"polynomial_features", "1000000", "fewer"}},
    {"TheMedianOfCategories",
     "when, name",
     "{simple_imputer: {strategy: median}}, decision_tree",
     {"simple_imputer", "'city'", "most_frequent"}},
    {"AnUnknownColumn",
     "when, name",
     "{drop_missing_rows: {columns: [citty]}}, decision_tree",
     {"drop_missing_rows", "'citty'", "'city'"}},
    {"ImportancesOfNeighbors",
     "when, name",
     "one_hot_encoder, {rfe: {estimator: k_neighbors}}, ridge",
     {"rfe", "importances", "linear"}},
    {"ImportancesOfAKernel",
     "when, name",
     "one_hot_encoder, {select_from_model: {estimator: svc}}, ridge",
     {"select_from_model", "importances", "linear"}},
    {"AStepAsAnEstimator",
     "when, name",
     "{rfe: {estimator: standard_scaler}}, decision_tree",
     {"rfe", "standard_scaler", "model"}},
};

class Refuses : public ::testing::TestWithParam<Impossible> {};

TEST_P(Refuses, BeforeFitting) {
  const TempFolder folder;
  folder.Write("data.csv", ToCsv(WithGaps(MakeSheet({.input = Input::kRaw}, 100, 1))));
  const std::string spec = "{data: {path: data.csv}, target: y, types: {name: text}, drop: [" +
                           GetParam().drop + "], pipeline: [" + GetParam().pipeline + "]}";
  const Outcome outcome = RunTabserve({"train", folder.Write("spec.yaml", spec), "--dry-run"});
  EXPECT_EQ(outcome.exit_status, 2);
  for (const std::string& piece : GetParam().named) {
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(piece));
  }
}

INSTANTIATE_TEST_SUITE_P(, Refuses, ::testing::ValuesIn(kImpossible),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace tabserve::testing
