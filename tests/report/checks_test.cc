#include <cmath>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "tests/report/helpers.h"
#include "tests/support/paths.h"

namespace tabserve::testing {
namespace {

using ::absl::StrCat;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

using Sentences = std::vector<std::string>;

Sentences OfText(const std::string& csv, const std::string& yaml, const std::string& model) {
  return TrainOnText(csv, yaml, model)->remarks.warnings;
}

Sentences OfShared(const std::string& file, const std::string& yaml, const std::string& model) {
  return TrainOnFile(SharedData(file), yaml, model)->remarks.warnings;
}

template <typename... Pieces>
auto Warns(const Pieces&... pieces) {
  return Contains(AllOf(HasSubstr(pieces)...));
}

// "x,y", where x explains half of y.
std::string Honest(Random& random) {
  const double x = random.Normal();
  return StrCat(x, ",", x + random.Normal());
}

TEST(Checks, StayQuietOnCleanTablesWhateverTheSeed) {
  for (int seed = 0; seed < 5; ++seed) {
    for (const auto& [file, target] :
         {std::pair("penguins.csv", "species"), std::pair("breast_cancer.csv", "diagnosis")}) {
      const auto training = TrainOnFile(SourcePath(StrCat("examples/", file)),
                                        StrCat("target: ", target, "\nseed: ", seed), kLogistic);
      EXPECT_THAT(training->remarks.warnings, IsEmpty()) << file << " with seed " << seed;
    }
  }
}

TEST(Checks, FindTheEarlierGrade) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_THAT(OfShared("student_mat.csv", "target: G3", kRidge), Warns("leak", "'G2'", "drop"));
  EXPECT_THAT(OfShared("student_mat.csv", "target: G3\ndrop: [G1, G2]", kRidge),
              Not(Warns("leak")));
}

TEST(Checks, FindTheSumTheIdAndTheTimeInBikeHours) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_THAT(OfShared("bike_hour.csv", "target: cnt", kRidge),
              AllOf(Warns("'casual' + 'registered'", "drop"), Warns("'instant'", "an id"),
                    Warns("'dteday'", "order_by"), Not(Warns("group_by"))));
  EXPECT_THAT(OfShared("bike_hour.csv",
                       "target: cnt\ndrop: [casual, registered]\norder_by: instant", kRidge),
              AllOf(Not(Warns("leak")), Not(Warns("an id")), Not(Warns("order_by"))));
}

TEST(Checks, FindTheSubjects) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_THAT(OfShared("parkinsons_updrs.csv", "target: total_UPDRS", kRidge),
              AllOf(Warns("'subject#'", "group_by"), Warns("leak: 'motor_UPDRS'")));
  EXPECT_THAT(OfShared("parkinsons_updrs.csv", "target: total_UPDRS\ngroup_by: subject#", kRidge),
              AllOf(Not(Warns("subject#")), Not(Warns("group_by"))));
}

TEST(Checks, FindTheRepeatedPixels) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_THAT(OfShared("skin_segmentation.tsv",
                       "target: column_4\ndata: {no_header: true}\ncv: {kind: none}", kLogistic),
              Warns("holdout rows repeat"));
}

TEST(Checks, FindAGiveawayThatIsCurvedOrOnlyAGapOrARareClass) {
  const std::string curved = MakeCsv("c,y", 300, [](int, Random& random) {
    const double c = random.Normal();
    return StrCat(c, ",", c * c);
  });
  EXPECT_THAT(OfText(curved, "target: y", kRidge), Warns("leak", "'c'"));
  const std::string rare = MakeCsv("x,refund,y", 6000, [](int row, Random& random) {
    return StrCat(random.Normal(), ",", row % 200 == 0 ? StrCat(random.Normal(), ",1") : ",0");
  });
  EXPECT_THAT(OfText(rare, "target: y", kLogistic),
              AllOf(Warns("leak", "'refund'"), Not(Warns("'x'"))));
}

TEST(Checks, FindADifferenceOfColumnsThatSayLittleAlone) {
  const std::string csv = MakeCsv("a,income,b,cost,y", 400, [](int row, Random& random) {
    const double cost = 100 * random.Normal();
    const double profit = random.Normal();
    return StrCat(random.Normal(), ",", cost + profit, ",", random.Normal(), ",",
                  row % 20 == 0 ? "" : StrCat(cost), ",", profit);
  });
  EXPECT_THAT(OfText(csv, "target: y", kRidge), Warns("sum 'income' - 'cost' gives"));
  EXPECT_THAT(OfText(csv, "target: y\ndrop: [cost]", kRidge), Not(Warns("leak")));
}

TEST(Checks, DoNotTakeAGoodLinearFitOrWideNoiseForALeak) {
  const std::string linear = MakeCsv("a,b,c,y", 400, [](int, Random& random) {
    const double a = random.Normal(), b = random.Normal(), c = random.Normal();
    return StrCat(a, ",", b, ",", c, ",", 3 * a - 2 * b + c + 0.1 * random.Normal());
  });
  EXPECT_THAT(OfText(linear, "target: y", kRidge), IsEmpty());

  std::string header = "y";
  for (int i = 0; i < 500; ++i) header += StrCat(",x", i);
  const std::string wide = MakeCsv(header, 60, [](int, Random& random) {
    std::string line = StrCat(random.Normal());
    for (int i = 0; i < 500; ++i) line += StrCat(",", random.Below(20));
    return line;
  });
  EXPECT_THAT(OfText(wide, "target: y", kRidge), Not(Warns("'x")));
}

TEST(Checks, TellIdsFromMeasurements) {
  const std::string csv = MakeCsv("n,tag,orderID,salary,x,y", 200, [](int row, Random& random) {
    return StrCat(row * 7 % 200, ",t", random.Next(), ",", random.Below(1e9), ",",
                  random.Below(1e6), ",", Honest(random));
  });
  EXPECT_THAT(OfText(csv, "target: y", kRidge), Warns("'n', 'tag' and 'orderID' look like ids"));
  EXPECT_THAT(OfText(csv, "target: y\ndrop: [n, tag, orderID]", kRidge), IsEmpty());
  EXPECT_THAT(OfText(csv, R"(
target: y
types: {tag: text}
pipeline:
  - regex_extract: {column: tag, pattern: 't(.)', output: digit}
  - column_transformer:
      - {name: a, columns: [x], steps: [standard_scaler]}
      - {name: b, columns: [digit], steps: [{simple_imputer: {strategy: constant}}, one_hot_encoder]}
  - ridge
)",
                     kRidge),
              IsEmpty());
}

TEST(Checks, CountRepeatsEvenUnderNewIdsButNotThoseOfChance) {
  const std::string copies = MakeCsv("n,x,y", 600, [](int row, Random&) {
    Random same(row % 500);
    return StrCat(row, ",", Honest(same));
  });
  EXPECT_THAT(OfText(copies, "target: y", kRidge), Warns("holdout rows repeat"));
  EXPECT_THAT(OfText(copies, "target: y\nholdout: {fraction: 0}", kRidge),
              Warns("validation rows repeat"));
  EXPECT_THAT(OfText(copies, "target: y\ngroup_by: x", kRidge), Not(Warns("rows repeat")));

  const std::string coarse = MakeCsv("a,b,y", 600, [](int, Random& random) {
    const uint64_t a = random.Below(3);
    return StrCat(a, ",", random.Below(4), ",", a + random.Below(3) > 2 ? 1 : 0);
  });
  EXPECT_THAT(OfText(coarse, "target: y", kLogistic), IsEmpty());
}

TEST(Checks, DoNotBlameAColumnForCopiesOrForBeingNecessary) {
  const std::string copies = MakeCsv("n,x,y", 1500, [](int row, Random&) {
    Random same(row % 150);
    return StrCat(row, ",", Honest(same));
  });
  EXPECT_THAT(OfText(copies, "target: y", kRidge), AllOf(Warns("rows repeat"), Not(Warns("'x'"))));
  // Only a row with a claim can be a fraud, but half of those are not.
  const std::string claims = MakeCsv("claim,x,y", 1500, [](int row, Random& random) {
    const double x = random.Normal();
    return row % 10 == 0 ? StrCat(random.Uniform(), ",", x, ",", random.Below(2))
                         : StrCat("0,", x, ",0");
  });
  EXPECT_THAT(OfText(claims, "target: y", kLogistic), Not(Warns("leak")));
}

TEST(Checks, TellAnUnnamedEntityFromAQuantity) {
  const auto table = [](auto effect) {
    return MakeCsv("k,y", 1000, [&](int, Random& random) {
      const uint64_t k = random.Below(50);
      return StrCat(k, ",", effect(k) + 0.6 * random.Normal());
    });
  };
  const std::string entities = table([](uint64_t k) { return Random(k).Normal(); });
  EXPECT_THAT(OfText(entities, "target: y", kRidge), Warns("'k'", "50 values", "group_by"));
  const std::string seasons = table([](double k) { return 1.5 * std::sin(k / 8); });
  EXPECT_THAT(OfText(seasons, "target: y", kRidge), Not(Warns("group_by")));
}

TEST(Checks, TellTheTimeOfARowFromOtherDatesAndDurations) {
  const std::string csv =
      MakeCsv("birth_date,wait_time,week,x,y", 200, [](int row, Random& random) {
        return StrCat(1950 + random.Below(50), "-01-15,", random.Uniform(), ",", row / 5, ",",
                      Honest(random));
      });
  EXPECT_THAT(OfText(csv, "target: y", kRidge), Warns("'week'", "order_by"));
  EXPECT_THAT(OfText(csv, "target: y\ndrop: [week]", kRidge), Not(Warns("order_by")));
  EXPECT_THAT(OfText(csv, "target: y\norder_by: week", kRidge), Not(Warns("order_by")));
}

TEST(Checks, SayWhenNothingWasLearned) {
  for (const int classes : {2, 4, 1000}) {
    const std::string csv = MakeCsv("a,b,y", 500, [&](int, Random& random) {
      return StrCat(random.Normal(), ",", random.Normal(), ",", random.Below(classes));
    });
    EXPECT_THAT(OfText(csv, "target: y", classes < 1000 ? kLogistic : kRidge),
                Warns("no better than", "baseline"))
        << classes;
  }
}

TEST(Checks, JudgeASearchByItsOuterFolds) {
  const std::string csv = MakeCsv("a,b,c,d,e,f,y", 100, [](int row, Random& random) {
    std::string line;
    for (int i = 0; i < 6; ++i) line += StrCat(random.Normal(), ",");
    return StrCat(line, row % 2);
  });
  EXPECT_THAT(OfText(csv, R"(
target: y
pipeline: [{name: model, decision_tree: {max_features: 1, max_depth: 2}}]
search: {space: {model__random_state: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}}
nested_cv: {}
)",
                     kLogistic),
              Warns("no better than the constant baseline", "in nested cross-validation"));
}

TEST(Checks, SayWhenTheModelOverfits) {
  const std::string csv = MakeCsv("a,b,c,d,x,y", 150, [](int, Random& random) {
    std::string line;
    for (int i = 0; i < 4; ++i) line += StrCat("v", random.Below(30), ",");
    return line + Honest(random);
  });
  EXPECT_THAT(OfText(csv,
                     "target: y\npipeline: [{column_transformer: [{name: c, select: "
                     "category, steps: [one_hot_encoder]}]}, {ridge: {alpha: 0.1}}]",
                     kRidge),
              Warns("wide gap"));
  EXPECT_THAT(OfText(csv, "target: y\ndrop: [a, b, c, d]", kRidge), IsEmpty());
}

TEST(Checks, SayWhenAFewRowsDominateTheErrorsAndTheFolds) {
  const std::string csv = MakeCsv("x,y", 1000, [](int row, Random& random) {
    return row % 40 == 0 ? StrCat("0.5,", std::pow(1.3, row / 40) + 50) : Honest(random);
  });
  EXPECT_THAT(OfText(csv, "target: y", kRidge),
              AllOf(Warns("RMSE", "far above MAE"), Warns("wide spread between folds")));
}

TEST(Checks, SayWhenTheBestValueIsOnAnEdgeThatCanMove) {
  const std::string csv = MakeCsv("x,y", 300, [](int, Random& random) { return Honest(random); });
  const auto search = [&](const char* values) {
    return OfText(csv, StrCat("target: y\nsearch: {space: {model__alpha: ", values, "}}"), kRidge);
  };
  EXPECT_THAT(search("[1000, 100, 10000]"),
              Warns("model__alpha is best at 100, its lowest", "search.space"));
  EXPECT_THAT(search("[0, 1000, 10000]"), IsEmpty());
  EXPECT_THAT(search("[1e-9, 1e-8, 1e-7]"), IsEmpty());
  EXPECT_THAT(search("[100, 10000]"), IsEmpty());
}

}  // namespace
}  // namespace tabserve::testing
