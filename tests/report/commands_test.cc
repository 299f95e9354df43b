#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

#include "tests/report/helpers.h"
#include "tests/support/process.h"

namespace tabserve::testing {
namespace {

using ::nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;

std::string Leaky() {
  return MakeCsv("x,answer,y", 200, [](int row, Random& random) {
    return absl::StrCat(random.Normal(), row % 2 == 0 ? ",left,no" : ",right,yes");
  });
}

TEST(Commands, TrainWarnsInTheSummaryTheMetadataAndTheReport) {
  const TempFolder folder;
  const Outcome outcome = RunTabserve(
      {"train", folder.Write("leaky.csv", Leaky()), "--target", "y", "--models", folder / "m"});
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("WARNINGS"), HasSubstr("leak: 'answer'"),
                                 HasSubstr(folder / "m/leaky/1/report.html")));
  EXPECT_THAT(Contents(folder / "m/leaky/1/metadata.json"), HasSubstr("leak: 'answer'"));
  EXPECT_THAT(Contents(folder / "m/leaky/1/report.html"), HasSubstr("leak: &apos;answer&apos;"));
}

TEST(Commands, ProfilePrintsJsonAndWritesAPage) {
  const TempFolder folder;
  const Outcome outcome = RunTabserve(
      {"profile", "-", "--target", "y", "--json", "--html", folder / "page.html"}, Leaky());
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  EXPECT_EQ(json::parse(outcome.out)["rows"], 200);
  EXPECT_THAT(Contents(folder / "page.html"),
              AllOf(HasSubstr("Class balance"), HasSubstr("Kendall")));
  EXPECT_EQ(RunTabserve({"profile", "-", "--target", "z"}, Leaky()).exit_status, 2);
}

}  // namespace
}  // namespace tabserve::testing
