#include "tabserve/report/profile/profile.h"

#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

#include "tabserve/cli/profile_command.h"
#include "tabserve/report/profile/forms.h"
#include "tests/report/helpers.h"
#include "tests/support/paths.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::absl::StrCat;
using ::nlohmann::json;
using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TableProfile Penguins() {
  return ValueOrThrow(ProfileTable(SourcePath("examples/penguins.csv"), {}, "species"));
}

TableProfile OfText(const std::string& csv, const std::string& target = "") {
  const TempFolder folder;
  return ValueOrThrow(ProfileTable(folder.Write("data.csv", csv), {}, target));
}

void ExpectNear(const Correlation& found, const Correlation& expected) {
  EXPECT_NEAR(found.pearson, expected.pearson, 1e-12);
  EXPECT_NEAR(found.spearman, expected.spearman, 1e-12);
  EXPECT_NEAR(found.kendall, expected.kendall, 1e-12);
}

// The expected figures in this file are those of pandas 3.0, whose Kendall is SciPy's.
TEST(Profile, CorrelatesAsPandasDoes) {
  const json all = json::parse(ProfileJsonText(Penguins()))["correlations"];
  const std::vector<std::string> names = all["columns"];
  const auto between = [&](const char* x, const char* y) -> Correlation {
    const size_t a = std::ranges::find(names, x) - names.begin();
    const size_t b = std::ranges::find(names, y) - names.begin();
    return {all["pearson"][a][b], all["spearman"][a][b], all["kendall"][a][b]};
  };
  ExpectNear(between("bill_length_mm", "bill_depth_mm"),
             {-0.23505287035553, -0.22174915179458, -0.12285019226400});
  ExpectNear(between("body_mass_g", "flipper_length_mm"),
             {0.87120176730601, 0.83997412303130, 0.66046749534597});
  ExpectNear(between("year", "flipper_length_mm"),
             {0.16967510658973, 0.17613743793360, 0.13711667032149});
  ExpectNear(between("year", "year"), {1, 1, 1});
  // With gaps in different rows, the ranks are those among the rows that the two share.
  ExpectNear(Correlate(RankedColumn::Of({1, 2, 2, NAN, 5, 7, 7, 3, 9, 4}),
                       RankedColumn::Of({3, 1, NAN, 4, 4, 8, 6, 4, 5, 1})),
             {0.6917403218673871, 0.7636503885656767, 0.5661385170722979});
}

TEST(Profile, DescribesAsPandasDoes) {
  const json profile = json::parse(ProfileJsonText(Penguins()));
  const json& bill = profile["columns"][2];
  EXPECT_EQ(bill["type"], "number");
  for (const auto& [key, value] : std::map<std::string, double>{{"missing", 2},
                                                                {"mean", 43.9219298245614},
                                                                {"std", 5.45958371392653},
                                                                {"min", 32.1},
                                                                {"q1", 39.225},
                                                                {"median", 44.45},
                                                                {"q3", 48.5},
                                                                {"max", 59.6}}) {
    EXPECT_NEAR(bill[key], value, 1e-12) << key;
  }
  const std::vector<int> counts = bill["histogram"]["counts"];
  EXPECT_EQ(std::reduce(counts.begin(), counts.end()), 342);
  EXPECT_EQ(profile["columns"][7]["histogram"]["counts"], json({110, 114, 120}));
  EXPECT_EQ(profile["columns"][6]["missing"], 11);
  EXPECT_EQ(profile["missing_by_row"], json::parse(R"([{"missing": 0, "rows": 333},
      {"missing": 1, "rows": 9}, {"missing": 5, "rows": 2}])"));
  EXPECT_EQ(profile["target"]["classes"], json::parse(R"([{"value": "Adelie", "rows": 152},
      {"value": "Gentoo", "rows": 124}, {"value": "Chinstrap", "rows": 68}])"));
  EXPECT_THAT(ProfileText(Penguins()),
              AllOf(HasSubstr("344 rows, 8 columns"), HasSubstr("152 (44.2%)"), HasSubstr("0.871"),
                    HasSubstr("ordered by clustering")));
}

TEST(Correlate, CountsKendallsPairsAsBruteForceDoes) {
  Random random(3);
  for (const int values : {2, 5, 40, 100000}) {
    std::vector<double> x(150), y(150);
    for (auto* cells : {&x, &y}) {
      for (double& cell : *cells)
        cell = random.Below(10) == 0 ? NAN : static_cast<double>(random.Below(values));
    }
    double balance = 0, x_pairs = 0, y_pairs = 0;
    for (size_t a = 0; a < x.size(); ++a) {
      for (size_t b = 0; b < a; ++b) {
        const double product = (x[a] - x[b]) * (y[a] - y[b]);
        if (std::isnan(product)) continue;
        balance += (product > 0) - (product < 0);
        x_pairs += x[a] != x[b];
        y_pairs += y[a] != y[b];
      }
    }
    EXPECT_NEAR(Correlate(RankedColumn::Of(x), RankedColumn::Of(y)).kendall,
                balance / std::sqrt(x_pairs * y_pairs), 1e-12);
  }
}

TEST(Profile, KeepsRelatedColumnsTogetherWhateverTheirSign) {
  const TableProfile profile = OfText(MakeCsv("a1,b1,a2,b2,a3,b3", 200, [](int, Random& random) {
    const double a = random.Normal(), b = random.Normal();
    std::string line = StrCat(a, ",", b);
    for (const int sign : {-1, 1})
      line += StrCat(",", sign * a + random.Normal(), ",", sign * b + random.Normal());
    return line;
  }));
  std::string families;
  for (const std::string& name : profile.correlations.names) families += name[0];
  EXPECT_THAT(families, AnyOf("aaabbb", "bbbaaa"));
}

TEST(Profile, SaysWhatItLeftOutOfAWideLongTable) {
  std::string header;
  for (int i = 0; i < 160; ++i) header += StrCat("x", i, ",");
  const TableProfile profile = OfText(MakeCsv(header + "y", 3000,
                                              [](int, Random& random) {
                                                std::string line;
                                                for (int i = 0; i < 160; ++i)
                                                  line += StrCat(random.Below(2), ",");
                                                return line + (line[318] == '1' ? "yes" : "no");
                                              }),
                                      "y");
  EXPECT_THAT(profile.notes, ElementsAre(HasSubstr("150 of the 161 numeric columns"),
                                         HasSubstr("of the 3000 rows")));
  EXPECT_THAT(profile.correlations.names, Contains("x159"));
  EXPECT_THAT(StrongestPairs(profile, /*with_target=*/true)[1],
              ElementsAre("x159", "y", "1.000", "1.000", "1.000"));
}

TEST(Profile, TakesConstantEmptyHugeAndTinyTables) {
  for (const char* csv :
       {"a,b,c,d\n0.1,,1e308,2024-01-31\n0.1,,-1e308,\n0.1,,5,2024-02-01\n", "a,b\n1,2\n"}) {
    const TableProfile profile = OfText(csv, "a");
    EXPECT_THAT(profile.notes, ElementsAre(HasSubstr("Training would be refused")));
    for (const Correlation& cell : profile.correlations.cells)
      EXPECT_TRUE(std::isnan(cell.kendall) || &cell == &profile.correlations.cells.back());
    EXPECT_TRUE(json::accept(ProfileJsonText(profile)));
    EXPECT_THAT(ProfileText(profile) + ProfilePage(profile), ::testing::Not(HasSubstr("nan")));
  }
}

TEST(Profile, RefusesAnUnknownTargetAndAPageInPlaceOfTheTable) {
  const TempFolder folder;
  const std::string path = folder.Write("data.csv", "width,height\n1,2\n");
  EXPECT_TRUE(FailsWith(ProfileTable(path, {}, "hieght"), "--target", "Did you mean 'height'"));
  EXPECT_TRUE(
      FailsWith(cli::RunProfile({.data = path, .html = folder / "./data.csv"}), "overwrite"));
  EXPECT_EQ(Contents(path), "width,height\n1,2\n");
}

}  // namespace
}  // namespace tabserve::testing
