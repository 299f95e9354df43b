// Currency signs, percent signs and decimal marks, from training to prediction.
#include "absl/strings/str_cat.h"

#include "tests/csv/helpers.h"
#include "tests/support/process.h"

namespace tabserve::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Units : public ::testing::Test {
 protected:
  // Trains on a column x of the numbers 10 to 49, each between these two texts.
  Outcome Train(const std::string& before, const std::string& after,
                const std::string& holdout = "holdout.fraction=0") {
    std::string table = "x\ty\n";
    for (int i = 10; i < 50; ++i) absl::StrAppend(&table, before, i, after, "\t", i, "\n");
    return RunTabserve({"train", "-", "--target", "y", "--name", "m", "--models", folder_.path(),
                        "--set", "pipeline=ridge", "--set", holdout},
                       table);
  }

  // The number that the model gets for a file with this one cell, or else the refusal.
  std::string Read(const std::string& cell) {
    const Outcome outcome =
        RunTabserve({"transform", folder_ / "m", "-"}, "x\ty\n" + cell + "\t1\n");
    return outcome.exit_status == 0 ? outcome.out.substr(2, outcome.out.size() - 3) : outcome.err;
  }

  TempFolder folder_;
};

TEST_F(Units, PercentagesAreNotMistakenForFractions) {
  EXPECT_THAT(Train("", "%").out, HasSubstr("12% is 12"));
  EXPECT_THAT(RunTabserve({"inspect", folder_ / "m"}).out, HasSubstr(", in %"));
  EXPECT_EQ(Read("12%"), "12");
  EXPECT_EQ(Read("12"), "12");
  EXPECT_EQ(Read("0.5 ％"), "0.5");
  EXPECT_EQ(Read("0"), "0");
  EXPECT_THAT(Read("0.12"), AllOf(HasSubstr("line 2, column 'x'"), HasSubstr("percent signs")));
}

TEST_F(Units, FractionsAreNotMistakenForPercentages) {
  Train("0.", "");
  EXPECT_THAT(Read("12%"), HasSubstr("0.12 for 12%"));
}

TEST_F(Units, ASignMayBeAddedToNumbersThatAreNoFractions) {
  Train("", "");
  EXPECT_EQ(Read("12%"), "12");
  EXPECT_EQ(Read("$12"), "12");
}

TEST_F(Units, AnotherCurrencyIsRefused) {
  Train("$", "");
  EXPECT_EQ(Read("12 USD"), "12");
  EXPECT_THAT(Read("€12"), HasSubstr("the training rows had the sign '$'"));
  const std::string holdout = folder_.Write("holdout.csv", "x,y\n€12,12\n€13,13\n");
  EXPECT_THAT(Train("$", "", "holdout={path: " + holdout + "}").err, HasSubstr("the sign '€'"));
}

TEST_F(Units, APointIsNotPresumedAfterTrainingOnDecimalCommas) {
  Train("1.0", ",5");
  EXPECT_EQ(Read("1.012,5"), "1012.5");
  EXPECT_EQ(Read("1012.5"), "1012.5");
  EXPECT_THAT(Read("1.012"), HasSubstr("--decimal"));
}

TEST(Blocks, KeepToOneUnit) {
  // So many zeros that no block holds both of the other values.
  const std::string rows = "x,y\n12%,a\n" + Repeated("0,abcdefghijklmnopq\n", 200'000);
  const std::vector<csv::WantedColumn> wanted = {{"x", ColumnType::kNumber}};
  EXPECT_OK(ShownBlocks(rows + "13%,a\n", wanted));
  EXPECT_TRUE(FailsWith(ShownBlocks(rows + "0.13,a\n", wanted), "line 200003", "the rows above"));
}

}  // namespace
}  // namespace tabserve::testing
