// Real tables, trained by the real trainer.
#include <sys/stat.h>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#include "tabserve/base/random.h"
#include "tabserve/base/text.h"
#include "tests/server/helpers.h"

namespace tabserve::testing {
namespace {

using TextTable = std::vector<std::vector<std::string>>;

// The files here have no quotes. The first row is the header.
TextTable SplitCsv(const std::string& text) {
  TextTable table;
  for (const absl::string_view line :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
    table.push_back(absl::StrSplit(line, ','));
  }
  return table;
}

std::string Output(const std::vector<std::string>& arguments) {
  const Outcome outcome = RunTabserve(arguments);
  if (outcome.exit_status != 0) throw std::runtime_error(outcome.err);
  return outcome.out;
}

// Every column of the file, with texts just as it spells them.
v1::PredictRequest RequestOf(const TextTable& table, const v1::GetModelResponse& model) {
  v1::PredictRequest request;
  request.set_model(model.model());
  for (size_t position = 0; position < table[0].size(); ++position) {
    v1::Column& column = ColumnOf(request, table[0][position]);
    const bool is_number = std::ranges::any_of(model.contract().columns(), [&](const auto& known) {
      return known.name() == column.name() && known.type() == v1::Contract::Column::NUMBER;
    });
    for (size_t row = 1; row < table.size(); ++row) {
      if (is_number) {
        column.add_numbers(ParseNumber(TrimSpaces(table[row][position])).value_or(NAN));
      } else {
        column.add_texts(table[row][position]);
      }
    }
  }
  return request;
}

void ExpectServedAsOffline(const std::string& data, const std::vector<std::string>& settings,
                           const std::string& spec = SourcePath("examples/breast_cancer.yaml")) {
  const TempFolder models;
  std::vector<std::string> train = {"train",    spec,          "--data", data,
                                    "--models", models.path(), "--set",  "name=m"};
  for (const std::string& setting : settings) train.insert(train.end(), {"--set", setting});
  Output(train);
  const TextTable offline = SplitCsv(Output({"predict", models / "m", data}));

  const Server server(models.path());
  Connection connection(server.address());
  const v1::GetModelResponse model = ValueOrThrow(connection.GetModel("m"));
  const v1::PredictRequest request = RequestOf(SplitCsv(Contents(data)), model);
  const v1::PredictResponse served = ValueOrThrow(connection.Predict(request));

  const bool is_regression = model.classes().empty();
  std::vector<std::string> labels;
  std::vector<double> numbers;
  for (size_t row = 1; row < offline.size(); ++row) {
    if (!is_regression) labels.push_back(offline[row][0]);
    for (size_t cell = is_regression ? 0 : 1; cell < offline[row].size(); ++cell) {
      numbers.push_back(ParseNumber(offline[row][cell]).value());
    }
  }
  ASSERT_GT(numbers.size(), 500);
  EXPECT_TRUE(Listed(served.labels()) == labels);
  EXPECT_TRUE(Listed(is_regression ? served.values() : served.probabilities()) == numbers);
  EXPECT_TRUE(*ValueOrThrow(connection.Infer(AsTensors(request))).raw_output_contents().rbegin() ==
              RawNumbers(numbers));
}

TEST(ServedEqualsOffline, BreastCancerWithCategoriesAndGaps) {
  ExpectServedAsOffline(SourcePath("examples/breast_cancer.csv"), {});
}

TEST(ServedEqualsOffline, TelcoChurn) {
  SKIP_WITHOUT_SHARED_DATA();
  ExpectServedAsOffline(SharedData("telco_churn.csv"),
                        {"target=Churn", "positive_class=Yes", "drop=[customerID]"});
}

TEST(ServedEqualsOffline, Adult) {
  SKIP_WITHOUT_SHARED_DATA();
  ExpectServedAsOffline(SharedData("adult.csv"), {"target=income_bin", "positive_class='>50K'"});
}

TEST(ServedEqualsOffline, CaliforniaHousing) {
  SKIP_WITHOUT_SHARED_DATA();
  const TempFolder folder;
  ExpectServedAsOffline(SharedData("california_housing.csv"), {}, folder.Write("spec.yaml", R"(
target: median_house_value
pipeline:
  - column_transformer:
      - {name: num, select: number, steps: [{simple_imputer: {strategy: median}}, standard_scaler]}
      - {name: cat, select: category, steps: [{one_hot_encoder: {handle_unknown: ignore}}]}
  - ridge
)"));
}

// Made-up rows of x, kind and y, under their header.
TextTable DrawRows(Random& random, int rows, double shift = 0) {
  TextTable table = {{"x", "kind", "y"}};
  for (int row = 0; row < rows; ++row) {
    const double x = random.Normal() + shift;
    const std::string kind = absl::StrCat("kind", random.Below(shift == 0 ? 8 : 4));
    table.push_back({FormatNumber(x), kind, x + random.Normal() > 0 ? "up" : "down"});
  }
  return table;
}

class Watching : public ::testing::Test {
 protected:
  Watching() {
    std::string csv;
    for (const auto& row : DrawRows(random_, 3000)) csv += absl::StrJoin(row, ",") + "\n";
    Output({"train", files_.Write("spec.yaml", R"(
name: m
target: y
cv: {kind: none}
pipeline:
  - column_transformer:
      - {name: num, select: number, steps: [simple_imputer]}
      - {name: cat, select: category, steps: [{one_hot_encoder: {handle_unknown: ignore}}]}
  - logistic_regression
)"),
            "--data", files_.Write("data.csv", csv), "--models", files_ / "models"});
  }

  v1::PredictResponse Send(const Server& server, const TextTable& table) {
    Connection connection(server.address());
    return ValueOrThrow(
        connection.Predict(RequestOf(table, ValueOrThrow(connection.GetModel("m")))));
  }

  Random random_{3};
  TempFolder files_;
};

TEST_F(Watching, DriftIsLowOnFreshRowsHighOnShiftedOnesAndThenLowAgain) {
  const Server server(files_ / "models");
  const auto drift = [&](const char* column) {
    return server.Metrics().Sum("tabserve_feature_drift_psi", {absl::StrCat("column=\"", column)});
  };
  Send(server, DrawRows(random_, 100));
  EXPECT_TRUE(std::isnan(drift("x")));
  Send(server, DrawRows(random_, 900));
  EXPECT_LT(drift("x"), 0.1);
  EXPECT_LT(drift("kind"), 0.1);
  Send(server, DrawRows(random_, 2000, 1));
  EXPECT_GT(drift("x"), 0.25);
  EXPECT_GT(drift("kind"), 0.25);
  Send(server, DrawRows(random_, 30'000));
  EXPECT_LT(drift("x"), 0.1);
  EXPECT_LT(drift("kind"), 0.1);
}

TEST_F(Watching, ListsTheCommonestUnknownValuesAmongManyOthers) {
  const Server server(files_ / "models", {"--unknown-values", "2"});
  TextTable table = DrawRows(random_, 900);
  for (int row = 1; row <= 900; ++row) {
    table[row][1] = row % 3 == 0   ? "common"
                    : row % 9 == 1 ? "\x1b[2Jrarer"
                                   : absl::StrCat("once", row);
  }
  Send(server, table);
  const auto model = ValueOrThrow(Connection(server.address()).GetModel("m"));
  ASSERT_EQ(model.unknown_values_size(), 1);
  const auto& values = model.unknown_values(0).values();
  ASSERT_EQ(values.size(), 2);
  EXPECT_EQ(values[0].text(), "common");
  EXPECT_THAT(values[0].count(), AllOf(::testing::Le(300), ::testing::Ge(280)));
  EXPECT_EQ(values[1].text(), "\\x1b[2Jrarer");
}

TEST_F(Watching, PredictReplaysTheRequestLog) {
  const Server server(files_ / "models",
                      {"--request-log", files_ / "log", "--request-log-sample", "1"});
  TextTable table = DrawRows(random_, 20);
  table[1][0] = "";
  table[2][1] = "new \"kind\"\n";
  const v1::PredictResponse served = Send(server, table);
  const std::string log = files_ / "log/m/requests.jsonl";
  struct stat file{};
  ASSERT_TRUE(Eventually([&] {
    return stat(log.c_str(), &file) == 0 && std::ranges::count(Contents(log), '\n') == 20;
  }));
  EXPECT_EQ(file.st_mode & 0777, 0600);
  EXPECT_THAT(Contents(log), HasSubstr(R"("kind":"new \"kind\")"));

  const TextTable replayed = SplitCsv(Output({"predict", files_ / "models/m", log}));
  ASSERT_EQ(replayed.size(), 21);
  for (int row = 0; row < 20; ++row) {
    EXPECT_EQ(ParseNumber(replayed[row + 1][2]), served.probabilities(2 * row + 1));
  }

  ASSERT_EQ(std::rename(log.c_str(), (files_ / "collected").c_str()), 0);
  Send(server, table);
  EXPECT_TRUE(Eventually([&] { return stat(log.c_str(), &file) == 0 && file.st_size > 0; }));
}

}  // namespace
}  // namespace tabserve::testing
