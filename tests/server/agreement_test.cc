// Odd cells get the same answer in a file, in the column form and in Open Inference.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "tabserve/base/text.h"
#include "tests/server/helpers.h"

namespace tabserve::testing {
namespace {

constexpr char kSpec[] = R"(
name: m
target: y
cv: {kind: none}
pipeline:
  - column_transformer:
      - {name: num, select: number, steps: [simple_imputer]}
      - name: cat
        select: category
        steps:
          - simple_imputer: {strategy: most_frequent}
          - one_hot_encoder: {handle_unknown: ignore}
  - ridge
)";

// A regression on the number x and the category c, which is `common` or `rare`.
class Agreement : public ::testing::Test {
 protected:
  void Serve(const std::string& common, const std::string& rare,
             const std::vector<std::string>& flags = {}) {
    std::string csv = "x,c,y\n";
    for (int row = 0; row < 90; ++row) {
      const bool is_rare = row % 3 == 0;
      absl::StrAppend(&csv, row % 7 + 0.5, ",", is_rare ? rare : common, ",",
                      row % 7 + (is_rare ? 10 : 0) + row / 128.0, "\n");
    }
    std::vector<std::string> train = {"train",    files_.Write("spec.yaml", kSpec),
                                      "--data",   files_.Write("data.csv", csv),
                                      "--models", files_ / "models"};
    train.insert(train.end(), flags.begin(), flags.end());
    const Outcome outcome = RunTabserve(train);
    if (outcome.exit_status != 0) throw std::runtime_error(outcome.err);
    server_ = std::make_unique<Server>(files_ / "models");
    connection_ = std::make_unique<Connection>(server_->address());
  }

  double Offline(const std::string& row) {
    const Outcome outcome = RunTabserve(
        {"predict", files_ / "models/m", files_.Write("row.csv", "x,c\n" + row + "\n")});
    if (outcome.exit_status != 0) throw std::runtime_error(outcome.err);
    const std::vector<std::string> lines = absl::StrSplit(outcome.out, '\n');
    return ParseNumber(lines.at(1)).value();
  }

  static v1::PredictRequest Request(const std::string& x, const std::string& c) {
    return Parsed<v1::PredictRequest>(
        absl::StrCat("model: 'm' columns {name: 'x' ", x, "} columns {name: 'c' ", c, "}"));
  }

  double Served(const std::string& x, const std::string& c) {
    const v1::PredictRequest request = Request(x, c);
    const double value = ValueOrThrow(connection_->Predict(request)).values(0);
    EXPECT_EQ(Inferred(AsTensors(request)), RawNumbers<double>({value}));
    return value;
  }

  std::string Inferred(const inference::ModelInferRequest& request) {
    return ValueOrThrow(connection_->Infer(request)).raw_output_contents(0);
  }

  TempFolder files_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<Connection> connection_;
};

TEST_F(Agreement, ANumericMarkerIsImputed) {
  Serve("red", "blue", {"--missing=-999"});
  const double imputed = Offline(",red");
  EXPECT_EQ(Offline("-999,red"), imputed);
  EXPECT_EQ(Served("numbers: -999", "texts: 'red'"), imputed);
  EXPECT_EQ(Served("integers: -999", "texts: 'red'"), imputed);
  EXPECT_LT(Served("numbers: -998", "texts: 'red'"), imputed - 100);
}

TEST_F(Agreement, AUsualMarkerThatTrainingNeverSawIsImputed) {
  Serve("red", "blue");
  const double imputed = Offline("1,");
  EXPECT_NE(Offline("1,green"), imputed);
  EXPECT_EQ(Offline("1,NA"), imputed);
  EXPECT_EQ(Served("numbers: 1", "texts: 'NA'"), imputed);
}

TEST_F(Agreement, AUsualMarkerIsUnknownWhereTrainingReplacedThem) {
  Serve("red", "blue", {"--missing", ""});
  const double unknown = Offline("1,green");
  EXPECT_NE(Offline("1,"), unknown);
  EXPECT_EQ(Offline("1,NA"), unknown);
  EXPECT_EQ(Served("numbers: 1", "texts: 'NA'"), unknown);
}

TEST_F(Agreement, LongIntegersAreLookedUpExactly) {
  // These two are the same double.
  Serve("9007199254740992", "9007199254740993");
  const double rare = Offline("1,9007199254740993");
  EXPECT_EQ(Served("numbers: 1", "integers: 9007199254740993"), rare);
  EXPECT_LT(Served("numbers: 1", "integers: 9007199254740992"), rare - 5);
  EXPECT_EQ(Served("numbers: 1", "integers: -7"), Offline("1,-7"));
  EXPECT_TRUE(FailsWith(connection_->Predict(Request("numbers: 1", "numbers: 9007199254740993")),
                        "expected a category as text"));
}

TEST_F(Agreement, UnsignedIntegersKeepTheirTopBit) {
  Serve("18446744073709551614", "18446744073709551615");
  inference::ModelInferRequest request = AsTensors(Request("numbers: 1", "integers: -1"));
  request.mutable_inputs(1)->set_datatype("UINT64");
  EXPECT_EQ(Inferred(request), RawNumbers<double>({Offline("1,18446744073709551615")}));
}

TEST_F(Agreement, CodesWithLeadingZerosStillRefuseIntegers) {
  Serve("02134", "10001");
  EXPECT_TRUE(FailsWith(connection_->Predict(Request("numbers: 1", "integers: 2134")),
                        "expected a category as text"));
}

}  // namespace
}  // namespace tabserve::testing
