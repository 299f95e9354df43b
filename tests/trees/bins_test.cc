#include "tabserve/train/trees/bins.h"

#include <algorithm>

#include "tabserve/base/random.h"
#include "tests/trees/helpers.h"

namespace tabserve::trees {
namespace {

using ::testing::ElementsAre;

TEST(Bins, KeepFewValuesApartAndGapsLast) {
  const std::vector<double> numbers = {0, 5, -0.0, testing::kGap, 0, 1e-9, 0, 0};
  const auto column = BinNumbers<uint8_t>(numbers, 0, 3);
  EXPECT_THAT(*column.cells, ElementsAre(0, 2, 0, 3, 0, 1, 0, 0));
  EXPECT_EQ(column.bins.count, 4);
}

TEST(Bins, GiveACommonValueItsOwnAndShareTheRestEvenly) {
  std::vector<double> numbers(9000, 500);
  for (int i = 0; i < 1000; ++i) numbers.push_back(i + 0.5);
  const auto column = BinNumbers<uint8_t>(numbers, 0, 11);
  ASSERT_EQ(column.bins.count, 11);
  for (int bin = 0; bin < 11; ++bin) {
    EXPECT_EQ(std::ranges::count(*column.cells, bin), bin == 5 ? 9000 : 100);
  }
}

TEST(Bins, HoldEachNumberBetweenTheirThresholds) {
  Random random(3);
  for (const int most : {2, 3, 17, 255}) {
    std::vector<double> numbers(2000);
    for (double& x : numbers)
      x = random.Below(2) == 0 ? random.Normal() : static_cast<double>(random.Below(9)) / 4;
    const auto [bins, cells] = BinNumbers<uint8_t>(numbers, 0, most);
    EXPECT_LE(bins.count, most);
    for (size_t row = 0; row < numbers.size(); ++row) {
      const int bin = (*cells)[row];
      ASSERT_TRUE(bin == 0 || numbers[row] > bins.Between(bin - 1, bin));
      ASSERT_TRUE(bin == bins.count - 1 || numbers[row] <= bins.Between(bin, bin + 1));
    }
  }
}

TEST(Bins, PoolTheRarestCategoriesWhenTheyDoNotFit) {
  std::vector<std::string> cells = {"rare"};
  for (int row = 0; row < 2 * 255; ++row) cells.push_back(absl::StrCat("value ", row / 2));
  const auto column =
      BinDataset<uint8_t>(testing::MakeDataset({testing::CategoryColumn("c", cells)}), 255)[0];
  EXPECT_EQ(column.cells->front(), 0);
  EXPECT_EQ(std::ranges::count(*column.cells, 0), 1);
}

}  // namespace
}  // namespace tabserve::trees
