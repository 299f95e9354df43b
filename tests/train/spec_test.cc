#include "nlohmann/json.hpp"

#include "tabserve/train/json.h"
#include "tabserve/train/spec/load.h"
#include "tabserve/train/spec/steps.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::testing::ElementsAre;

constexpr char kSpec[] = R"(target: y
pipeline:
  - name: prep
    column_transformer:
      - {name: num, select: number, steps: [{simple_imputer: {strategy: median}}, standard_scaler]}
  - standard_scaler
  - standard_scaler:
  - logistic_regression: {C: 1e-3, class_weight: {a.b: 2}}
)";

spec::Spec Parsed(const std::string& yaml) { return ValueOrThrow(ParseSpec(yaml)); }

TEST(Spec, StepsAreNamedAfterTheirKindAndNumberedIfRepeated) {
  std::vector<std::string> names;
  const spec::Spec spec = Parsed(kSpec);
  for (const spec::Step& step : spec.pipeline()) names.push_back(step.name());
  EXPECT_THAT(names,
              ElementsAre("prep", "standard_scaler", "standard_scaler_2", "logistic_regression"));
  EXPECT_EQ(spec.pipeline(3).logistic_regression().c(), 0.001);
}

TEST(Spec, ReadsTheSameWithAByteOrderMarkAndWindowsLineEnds) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : std::string(kSpec)) saved += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(Parsed(saved).DebugString(), Parsed(kSpec).DebugString());
}

TEST(Spec, LabelsAndNamesStayAsTheyAreWritten) {
  const spec::Spec spec =
      Parsed("positive_class: Yes\ndata: {version: 2026.10, missing: [NA, null]}\ndrop: [007, no]");
  EXPECT_EQ(spec.positive_class(), "Yes");
  EXPECT_EQ(spec.data().version(), "2026.10");
  EXPECT_THAT(spec.data().missing(), ElementsAre("NA", "null"));
  EXPECT_THAT(spec.drop(), ElementsAre("007", "no"));
  EXPECT_EQ(Parsed("target: None").target(), "None");
}

TEST(Spec, TheShapeOfAValueChoosesItsForm) {
  EXPECT_EQ(Parsed("cv: {test_size: 1}").cv().test_size().count(), 1);
  EXPECT_EQ(Parsed("cv: {test_size: 1.0}").cv().test_size().share(), 1);
  EXPECT_EQ(Parsed("threshold: 0.3").threshold().value(), 0.3);
  EXPECT_EQ(Parsed("threshold: {cost: {fn: 10}}").threshold().rule().cost().fn(), 10);
  EXPECT_FALSE(Parsed("threshold: null").has_threshold());
  EXPECT_TRUE(Parsed("case_sensitive: true").case_sensitive().all());
  EXPECT_THAT(Parsed("scoring: f1").scoring(), ElementsAre("f1"));
}

TEST(Spec, TheMainSettingMayStandAlone) {
  EXPECT_EQ(Parsed("data: a.csv\nholdout: 0.3\ncv: 10\nnested_cv: kfold\ncalibration: isotonic")
                .DebugString(),
            Parsed("data: {path: a.csv}\nholdout: {fraction: 0.3}\ncv: {n_splits: 10}\n"
                   "nested_cv: {kind: kfold}\ncalibration: {method: isotonic}")
                .DebugString());
  EXPECT_TRUE(FailsWith(ParseSpec("holdout: 30"), "'holdout'", "below 1"));
  EXPECT_TRUE(FailsWith(ParseSpec("cv: often"), "takes settings"));
}

TEST(Spec, ANameFromAnotherLibraryIsAnsweredWithOurs) {
  EXPECT_TRUE(FailsWith(ParseSpec("pipeline: [RandomForestClassifier]"), "is 'random_forest'"));
  EXPECT_TRUE(FailsWith(ParseSpec("pipeline: [XGBRegressor]"), "is 'gradient_boosting'"));
  EXPECT_TRUE(FailsWith(ParseSpec("random_state: 1"), "is 'seed'"));
  EXPECT_TRUE(FailsWith(ParseSpec("holdout: {random_state: 1}"), "It takes: fraction"));
  spec::Spec spec = Parsed(kSpec);
  EXPECT_TRUE(FailsWith(ApplyOverride("test_size=0.3", spec), "is 'holdout.fraction'"));
}

TEST(Spec, AMistakeIsReportedWithItsLineAndTheWayOut) {
  EXPECT_TRUE(FailsWith(ParseSpec("target: y\nholdout: {fracton: 0.1}"), "line 2",
                        "Did you mean 'fraction'?"));
  EXPECT_TRUE(
      FailsWith(ParseSpec("pipeline:\n  - standard_scalar"), "line 2", "'standard_scaler'"));
  EXPECT_TRUE(FailsWith(ParseSpec("\nholdout: {fraction: 1}"), "line 2", "at least 0 and below 1"));
  EXPECT_TRUE(FailsWith(ParseSpec("task: ranking"), "classification or regression", "'ranking'"));
  EXPECT_TRUE(FailsWith(ParseSpec("seed: 1.5"), "a whole number"));
  EXPECT_TRUE(
      FailsWith(ParseSpec("target: a\nseed: 1\ntarget: b"), "line 3", "'target' is repeated"));
  EXPECT_TRUE(FailsWith(ParseSpec("cv:\n\tn_splits: 3"), "line 2", "tab"));
  EXPECT_TRUE(FailsWith(ParseSpec("pipeline:\n  - standard_scaler: {}\n    ridge: {}"), "line 3",
                        "its own '-'"));
  EXPECT_TRUE(FailsWith(ParseSpec("pipeline: [{rfe: {}}]"), "needs 'estimator'"));
  EXPECT_TRUE(
      FailsWith(ParseSpec("pipeline: [{name: a, ridge: {}}, {name: a, ridge: {}}]"), "named 'a'"));
  EXPECT_TRUE(FailsWith(ParseSpec("seed: 1\rtarget:\u00a0y"), "line 2", "no-break space"));
  EXPECT_TRUE(FailsWith(ParseSpec("target: [y"), "cannot read the YAML"));
  EXPECT_TRUE(FailsWith(ParseSpec("\xFF\xFEt"), "UTF-8"));
}

TEST(Spec, RefusesDepthAndAliasBombsQuickly) {
  EXPECT_TRUE(
      FailsWith(ParseSpec("drop: " + std::string(40, '[') + std::string(40, ']')), "32 levels"));
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 20; ++level) {
    absl::StrAppend(&bomb, "a", level, ": &a", level, " [");
    for (int copy = 0; copy < 8; ++copy) absl::StrAppend(&bomb, "*a", level - 1, ",");
    bomb += "]\n";
  }
  EXPECT_TRUE(FailsWith(ParseSpec(bomb), "1 MiB"));
  EXPECT_TRUE(FailsWith(ParseSpec("drop: &a [*a]"), "its own anchor"));
  EXPECT_THAT(Parsed("drop: &a [x]\ncase_sensitive: *a").case_sensitive().names(),
              ElementsAre("x"));
}

TEST(Spec, OverridesReachKeysStepsAndNamesWithDots) {
  spec::Spec spec = Parsed(kSpec);
  for (const char* assignment :
       {"holdout.fraction=0", "types.a.b__c=category", "model__C=10", "data.missing=?",
        "prep__num__simple_imputer__strategy=mean", "standard_scaler_2=passthrough",
        "pipeline.logistic_regression.class_weight=null"}) {
    EXPECT_OK(ApplyOverride(assignment, spec));
  }
  EXPECT_EQ(spec.holdout().fraction(), 0);
  EXPECT_EQ(spec.types(0).key(), "a.b__c");
  EXPECT_THAT(spec.data().missing(), ElementsAre("?"));
  EXPECT_EQ(spec.pipeline(0).column_transformer().branches(0).steps(0).simple_imputer().strategy(),
            spec::SimpleImputer::MEAN);
  EXPECT_EQ(KindOf(spec.pipeline(2)), "passthrough");
  EXPECT_EQ(spec.pipeline(2).name(), "standard_scaler_2");
  EXPECT_EQ(spec.pipeline(3).logistic_regression().c(), 10);
  EXPECT_FALSE(spec.pipeline(3).logistic_regression().has_class_weight());

  EXPECT_TRUE(FailsWith(ApplyOverride("prep__nun__x=1", spec), "--set", "Did you mean 'num'?"));
  EXPECT_TRUE(FailsWith(ApplyOverride("holdot.fraction=0", spec), "Did you mean 'holdout'?"));
  EXPECT_TRUE(FailsWith(ApplyOverride("seed", spec), "PATH=VALUE"));
}

TEST(Spec, PrintsAsYamlThatReadsBackTheSame) {
  const spec::Spec spec = Parsed(std::string(kSpec) + R"(positive_class: "null"
drop: ["a: b", "#c", "\u5b81\u6ce2", None]
cv: {test_size: 1.0}
search: {space: {model__C: [1, 0.5], model__class_weight: [null, balanced]}})");
  for (const Defaults defaults : {Defaults::kLeftOut, Defaults::kFilledIn}) {
    const Json json = SettingsJson(spec, defaults);
    EXPECT_EQ(SettingsJson(Parsed(YamlText(json)), defaults), json) << YamlText(json);
  }
}

TEST(Spec, AFileNameBecomesAValidModelName) {
  EXPECT_EQ(ModelNameFrom("data/sales 2024.csv.gz"), "sales_2024");
  EXPECT_EQ(ModelNameFrom("-"), "model");
}

}  // namespace
}  // namespace tabserve::testing
