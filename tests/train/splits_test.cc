#include <algorithm>
#include <set>

#include "tabserve/train/spec/load.h"
#include "tabserve/train/splits/draw.h"
#include "tabserve/train/splits/folds.h"
#include "tabserve/train/splits/inner.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

RowFacts RandomFacts(uint64_t seed, bool grouped, bool ordered) {
  Random random(seed);
  RowFacts facts;
  const size_t rows = 150 + random.Below(100);
  for (RowIndex row = 0; row < rows; ++row) {
    facts.target.push_back(random.Below(4) == 0 ? 1 : 0);
    facts.origin.push_back(row);
    if (grouped) facts.groups.push_back(static_cast<int32_t>(random.Below(30)));
    if (ordered) facts.order.push_back(static_cast<double>(random.Below(60)));
  }
  return facts;
}

absl::StatusOr<Folds> FoldsOf(const std::string& settings, const RowFacts& facts, int classes = 2) {
  return MakeFolds(ValueOrThrow(ParseSpec("cv: {" + settings + "}")).cv(), facts, MakeTask(classes),
                   7);
}

void ExpectNoLeak(const Split& split, const RowFacts& facts) {
  ASSERT_FALSE(split.train.empty() || split.test.empty());
  const RowFacts train = facts.Take(split.train), test = facts.Take(split.test);
  const std::set<RowIndex> rows(train.origin.begin(), train.origin.end());
  const std::set<int32_t> groups(train.groups.begin(), train.groups.end());
  for (const RowIndex row : test.origin) EXPECT_FALSE(rows.contains(row));
  for (const int32_t group : test.groups) EXPECT_FALSE(groups.contains(group));
  if (!facts.order.empty()) {
    EXPECT_LT(std::ranges::max(train.order), std::ranges::min(test.order));
  }
}

TEST(Splits, NoKindLetsARowOrAGroupOntoBothSides) {
  for (const std::string kind :
       {"kfold", "stratified_kfold", "repeated_kfold", "repeated_stratified_kfold", "leave_one_out",
        "shuffle_split", "stratified_shuffle_split"}) {
    for (uint64_t seed = 0; seed < 4; ++seed) {
      SCOPED_TRACE(kind);
      const RowFacts facts = RandomFacts(seed, /*grouped=*/seed % 2 == 1, /*ordered=*/false);
      const Folds folds = ValueOrThrow(FoldsOf("kind: " + kind, facts));
      for (size_t fold = 0; fold < std::min<size_t>(folds.count, 10); ++fold)
        ExpectNoLeak(folds.at(fold), facts);
    }
  }
}

TEST(Splits, GroupsAndOrderGovernEverySplitWithNoOtherSetting) {
  const Task task = MakeTask(2);
  for (uint64_t seed = 0; seed < 24; ++seed) {
    const RowFacts facts = RandomFacts(seed, /*grouped=*/seed % 3 != 0, /*ordered=*/seed % 3 != 1);
    const Folds folds = ValueOrThrow(FoldsOf("", facts));
    for (size_t fold = 0; fold < folds.count; ++fold) ExpectNoLeak(folds.at(fold), facts);
    for (const Split& split : ValueOrThrow(InnerFolds(facts, task, 4, seed)))
      ExpectNoLeak(split, facts);
    ExpectNoLeak(ValueOrThrow(InnerHoldout(facts, task, 0.2, seed)), facts);
  }
}

TEST(Splits, FoldsTestEveryRowOnceAndKeepTheClassShares) {
  const RowFacts facts = RandomFacts(1, false, false);
  const Folds folds = ValueOrThrow(FoldsOf("kind: repeated_stratified_kfold, n_repeats: 2", facts));
  ASSERT_EQ(folds.count, 10);
  std::vector<int> tested(facts.rows());
  const double per_fold = static_cast<double>(std::ranges::count(facts.target, 1)) / 5;
  for (size_t fold = 0; fold < folds.count; ++fold) {
    const Split split = folds.at(fold);
    for (const RowIndex row : split.test) ++tested[row];
    EXPECT_NEAR(std::ranges::count(facts.Take(split.test).target, 1), per_fold, 1);
  }
  EXPECT_THAT(tested, ::testing::Each(2));
  EXPECT_NE(folds.at(0).test, folds.at(5).test);
}

TEST(Splits, SidesHaveTheSizesAskedFor) {
  EXPECT_EQ(ShareOf(0.07, 100), 7);
  EXPECT_EQ(ShareOf(0.2, 344), 69);
  const RowFacts facts = RandomFacts(2, false, false);
  const Split split =
      ValueOrThrow(FoldsOf("kind: stratified_shuffle_split, train_size: 0.5, test_size: 20", facts))
          .at(0);
  EXPECT_EQ(split.train.size(), facts.rows() / 2);
  EXPECT_EQ(split.test.size(), 20);
}

TEST(Splits, InnerSplitsTestOnlyRealRowsAndKeepTheirCopiesOut) {
  RowFacts facts = RandomFacts(3, false, false);
  const size_t real = facts.rows();
  facts.Append(RandomFacts(3, false, false));
  facts.is_synthetic.assign(real, 0);
  facts.is_synthetic.resize(2 * real, 1);
  for (const Split& split : ValueOrThrow(InnerFolds(facts, MakeTask(2), 5, 1))) {
    ExpectNoLeak(split, facts);
    EXPECT_LT(split.test.back(), real);
    EXPECT_EQ(split.train.size(), 2 * (real - split.test.size()));
  }
}

TEST(Splits, AGroupIsSparedWheneverEveryClassCanStayInTraining) {
  const RowFacts facts = {.target = {0, 0, 0, 1, 1, 0, 2, 2}, .groups = {0, 0, 1, 1, 1, 2, 2, 2}};
  const Split split = ValueOrThrow(InnerHoldout(facts, MakeTask(3), 0.2, 1));
  EXPECT_THAT(split.test, ::testing::ElementsAre(0, 1));
}

TEST(Splits, RefusesWhatCannotWork) {
  const RowFacts plain = RandomFacts(1, false, false);
  EXPECT_TRUE(FailsWith(FoldsOf("kind: kfold", RandomFacts(1, false, true)), "order_by",
                        "time_series_split"));
  EXPECT_TRUE(FailsWith(FoldsOf("kind: group_kfold", plain), "group_by"));
  EXPECT_TRUE(FailsWith(FoldsOf("kind: stratified_kfold", plain, /*classes=*/0), "regression"));
  EXPECT_TRUE(FailsWith(FoldsOf("n_splits: 31", RandomFacts(1, true, false)), "30 groups"));
  EXPECT_TRUE(FailsWith(FoldsOf("kind: shuffle_split, train_size: 0.9, test_size: 0.2", plain),
                        "train_size"));
  EXPECT_TRUE(FailsWith(FoldsOf("gap: 500", RandomFacts(1, false, true)), "gap"));
}

}  // namespace
}  // namespace tabserve::testing
