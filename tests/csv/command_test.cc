// The reader behind the `tabserve` command: real tables, pipes and a cap on memory.
#include <cstring>

#include "nlohmann/json.hpp"

#include "tabserve/base/sha256.h"
#include "tests/csv/helpers.h"
#include "tests/support/process.h"
#include "tests/support/sanitizers.h"

namespace tabserve::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Runs a shell command in which $0 is tabserve and $1 is `folder`.
Outcome Shell(const std::string& command, const TempFolder& folder) {
  return Process({"sh", "-c", command, ProgramPath("tabserve"), folder.path()}).Wait();
}

constexpr char kQuickPipeline[] =
    "pipeline=[{column_transformer: [{name: num, select: number}, {name: cat, select: category}]}, "
    "{decision_tree: {max_depth: 2}}]";

struct RealTable {
  const char* file;
  const char* target;
  size_t rows;
};

class RealTables : public ::testing::TestWithParam<RealTable> {};

TEST_P(RealTables, TrainAsTheyAre) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto [file, target, rows] = GetParam();
  const TempFolder folder;
  Texts arguments = {"train",        SharedData(file), "--target",    target,
                     "--models",     folder.path(),    "--json",      "--set",
                     "cv.kind=none", "--set",          kQuickPipeline};
  if (std::string(target).starts_with("column_")) arguments.emplace_back("--no-header");
  const Outcome outcome = RunTabserve(arguments);
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  const auto data = nlohmann::json::parse(outcome.out)["data"];
  EXPECT_EQ(data["rows"], rows);
  EXPECT_EQ(data["sha256"], Sha256Hex(Contents(SharedData(file))));
}

INSTANTIATE_TEST_SUITE_P(Shared, RealTables,
                         ::testing::ValuesIn(std::vector<RealTable>{
                             {"adult.csv", "income_bin", 32561},
                             {"bike_hour.csv", "cnt", 17379},
                             {"breast_cancer.csv", "target", 569},
                             {"california_housing.csv", "median_house_value", 20640},
                             {"creditcard_sample.csv", "Class", 5050},
                             {"diabetes.csv", "target", 442},
                             {"digits.csv", "target", 1797},
                             {"iris.csv", "target", 150},
                             {"mammography.csv", "column_7", 11183},
                             {"mushrooms.csv", "class", 8124},
                             {"parkinsons_updrs.csv", "total_UPDRS", 5875},
                             {"pedestrians_2018.csv.gz", "Hourly_Counts", 430072},
                             {"penguins.csv", "species", 344},
                             {"skin_segmentation.tsv", "column_4", 245057},
                             {"student_mat.csv", "G3", 395},
                             {"telco_churn.csv", "Churn", 7043},
                             {"titanic.csv", "Survived", 891}}),
                         [](const auto& test) {
                           return std::string(test.param.file, std::strchr(test.param.file, '.'));
                         });

TEST(Pipe, CanBeReadTwice) {
  const TempFolder folder;
  // The last row shows that `zip` holds codes.
  const std::string text = "zip,y\n" + Repeated("12345,1.5\n54321,2.5\n", 20'000) + "01234,3\n";
  folder.Write("data.csv", text);
  const Outcome outcome =
      Shell(R"(cat "$1/data.csv" | "$0" train - --target y --name zips --models "$1" --json )"
            "--set cv.kind=none --set pipeline=decision_tree",
            folder);
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  const auto metadata = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(metadata["contract"]["columns"][0]["type"], "category");
  EXPECT_EQ(metadata["data"]["sha256"], Sha256Hex(text));
}

TEST(GzipBomb, IsRefusedUnderAMemoryCap) {
  if (!kMemoryIsMeasurable) GTEST_SKIP() << "memory cannot be capped under a sanitizer";
  const std::pair<std::string, const char*> bombs[] = {{"1,2\n", "--max-table-bytes"},
                                                       {"xxxx", "--max-cell-bytes"},
                                                       {"\"\"\"\"", "--max-cell-bytes"},
                                                       {",,,,", "--max-columns"}};
  for (const auto& [filling, limit] : bombs) {
    const TempFolder folder;
    // Unpacked, it has 4 GiB.
    folder.Write("bomb.csv.gz",
                 Gzipped("x,y\n3,4\n") + Repeated(Gzipped(Repeated(filling, 1 << 18)), 4096));
    const Outcome outcome = Shell(
        R"(ulimit -d 500000; "$0" train "$1/bomb.csv.gz" --target y --models "$1" --threads 2)",
        folder);
    EXPECT_EQ(outcome.exit_status, 2) << filling;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("bomb.csv.gz: line"), HasSubstr(limit))) << filling;
  }
}

}  // namespace
}  // namespace tabserve::testing
