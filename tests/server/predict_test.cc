#include "google/rpc/status.pb.h"

#include "tests/server/helpers.h"

namespace tabserve::testing {
namespace {

using Predict = ServedToy;

TEST_F(Predict, AnswersRowsAndColumnsAlike) {
  v1::PredictRequest request = ToyColumns(7);
  request.set_id("abc");
  const v1::PredictResponse response = ValueOrThrow(connection_.Predict(request));
  EXPECT_EQ(response.model(), "toy");
  EXPECT_EQ(response.version(), 1);
  EXPECT_EQ(response.id(), "abc");
  EXPECT_EQ(response.positive_class(), "yes");
  EXPECT_THAT(response.classes(), ElementsAre("no", "yes"));
  EXPECT_EQ(response.warnings_size(), 0);
  ASSERT_EQ(response.probabilities_size(), 14);
  for (int row = 0; row < 7; ++row) {
    EXPECT_NEAR(response.probabilities(2 * row + 1), ToyProbability(row), 1e-14);
    EXPECT_EQ(response.labels(row), ToyProbability(row) > 0.5 ? "yes" : "no");
  }
  EXPECT_EQ(Listed(ValueOrThrow(connection_.Predict(ToyRows(7))).probabilities()),
            Listed(response.probabilities()));
}

TEST_F(Predict, TakesACategoryInEveryForm) {
  const auto expected = Listed(ValueOrThrow(connection_.Predict(ToyColumns(3))).probabilities());
  for (const char* plan : {"numbers: [1, 2, 3]", "texts: ['1', '2.0', ' 3']",
                           "coded {dictionary: ['3', '2', '1', 'unused'] codes: [2, 1, 0]}"}) {
    v1::PredictRequest request = ToyColumns(3);
    ColumnOf(request, "plan") = Parsed<v1::Column>(absl::StrCat("name: 'plan' ", plan));
    EXPECT_EQ(Listed(ValueOrThrow(connection_.Predict(request)).probabilities()), expected) << plan;
  }
}

TEST_F(Predict, ANullIsMissingAloneAndInABatchWhateverItsSlotHolds) {
  v1::PredictRequest alone = ToyRows(1);
  CellOf(alone, 0, "city").set_null_value(google::protobuf::NULL_VALUE);
  CellOf(alone, 0, "age").set_null_value(google::protobuf::NULL_VALUE);
  v1::PredictRequest mixed = ToyColumns(5);
  ColumnOf(mixed, "city").set_texts(0, "Lyon");
  ColumnOf(mixed, "city").add_null_rows(0);
  ColumnOf(mixed, "age").set_numbers(0, INFINITY);
  ColumnOf(mixed, "age").add_null_rows(0);
  EXPECT_EQ(ValueOrThrow(connection_.Predict(alone)).probabilities(1),
            ValueOrThrow(connection_.Predict(mixed)).probabilities(1));
  const Scrape metrics = server_.Metrics();
  EXPECT_EQ(metrics.Sum("tabserve_missing_values_total", {R"(column="city")"}), 2);
  EXPECT_EQ(metrics.Sum("tabserve_unknown_categories_total"), 0);
}

TEST_F(Predict, WarnsOfAndCountsUnknownAndOutOfRangeCells) {
  v1::PredictRequest request = ToyColumns(4);
  ColumnOf(request, "city").set_texts(1, "Lyon");
  ColumnOf(request, "city").set_texts(2, "PARIS ");
  ColumnOf(request, "city").set_texts(3, "Oslo");
  ColumnOf(request, "age").set_numbers(2, 120);
  const v1::PredictResponse response = ValueOrThrow(connection_.Predict(request));
  ASSERT_EQ(response.warnings_size(), 2);
  EXPECT_EQ(OneLine(response.warnings(0)),
            R"(column: "age" reason: "out_of_range" count: 1 first_row: 2)");
  EXPECT_EQ(OneLine(response.warnings(1)),
            R"(column: "city" reason: "unknown_category" count: 2 first_row: 1)");
  const Scrape metrics = server_.Metrics();
  EXPECT_EQ(metrics.Sum("tabserve_rows_total", {R"(model="toy",version="1")"}), 4);
  EXPECT_EQ(metrics.Sum("tabserve_unknown_categories_total", {R"(column="city")"}), 2);
  EXPECT_EQ(metrics.Sum("tabserve_out_of_range_values_total", {R"(column="age")"}), 1);
  EXPECT_EQ(metrics.Sum("tabserve_predictions_total", {R"(class="yes")"}), 4);
  EXPECT_EQ(metrics.Sum("tabserve_prediction_value_bucket", {R"(le="0.5")"}), 0);
  EXPECT_EQ(metrics.Sum("tabserve_prediction_value_count"), 4);
}

TEST_F(Predict, RefusesColumnsThatBreakTheContract) {
  const std::pair<const char*, const char*> cases[] = {
      {"name: 'age' texts: ['141.0', '1', '2']", "row 0, column 'age': expected a number"},
      {"name: 'age' numbers: [1, 2, 3, 4, 5]", "column 'age': it has 5 values, but"},
      {"name: 'age' numbers: [1, inf, 3]", "row 1, column 'age': found infinity"},
      {"name: 'age' numbers: [1, 2, 3] null_rows: 3", "null_rows has row 3"},
      {"name: 'age' numbers: [1, 2] integers: 3", "more than one of"},
      {"name: 'income' numbers: [1, 2, nan]", "row 2, column 'income': the value is missing"},
      {"name: 'city' integers: [1, 2, 3]", "found the number 1"},
      {"name: 'city' coded {dictionary: 'Paris' codes: [0, 1, 0]}", "not in the dictionary"},
      {"name: 'plan' integers: [1, 2, 7]", "the category '7' is unknown"},
      {"name: 'cty' texts: ['a', 'b', 'c']", "Did you mean 'city'?"},
  };
  for (const auto& [text, expected] : cases) {
    v1::PredictRequest request = ToyColumns(3);
    const auto column = Parsed<v1::Column>(text);
    ColumnOf(request, column.name()) = column;
    const absl::Status status = connection_.Predict(request).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
    EXPECT_TRUE(FailsWith(status, expected));
  }
  v1::PredictRequest twice = ToyColumns(3);
  *twice.add_columns() = twice.columns(0);
  EXPECT_TRUE(FailsWith(connection_.Predict(twice), "'city': it appears more than once"));
  *twice.add_rows() = {};
  EXPECT_TRUE(FailsWith(connection_.Predict(twice), "both rows and columns"));
  EXPECT_EQ(server_.Metrics().Sum("tabserve_rows_total"), 0);
}

TEST_F(Predict, AnAbsentKeyIsAMissingColumnAndAnUnusedOneIsIgnored) {
  v1::PredictRequest request = ToyRows(2);
  CellOf(request, 0, "id").mutable_list_value();
  ASSERT_OK(connection_.Predict(request));
  request.mutable_rows(1)->mutable_fields()->erase("age");
  EXPECT_TRUE(FailsWith(connection_.Predict(request), "row 1, column 'age'", "is missing"));
}

TEST_F(Predict, NoRowsGetAnEmptyAnswer) {
  for (const v1::PredictRequest& request : {ToyRows(0), ToyColumns(0)}) {
    const v1::PredictResponse response = ValueOrThrow(connection_.Predict(request));
    EXPECT_EQ(response.version(), 1);
    EXPECT_EQ(response.labels_size() + response.probabilities_size(), 0);
  }
}

TEST_F(Predict, ARefusalFitsInTheTrailerHoweverMuchIsWrong) {
  v1::PredictRequest request = ToyRows(500);
  std::string wide;
  for (int i = 0; i < 300; ++i) wide += "語";
  for (int row = 0; row < 500; ++row) CellOf(request, row, "age").set_string_value(wide);
  grpc::ClientContext context;
  v1::PredictResponse response;
  const grpc::Status status = connection_.prediction.Predict(&context, request, &response);
  ASSERT_EQ(status.error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(status.error_message(), HasSubstr("500 problems"));

  google::rpc::Status details;
  google::rpc::BadRequest bad_request;
  ASSERT_TRUE(details.ParseFromString(status.error_details()));
  ASSERT_TRUE(details.details(0).UnpackTo(&bad_request));
  EXPECT_EQ(bad_request.field_violations(3).field(), "age[3]");
  EXPECT_EQ(bad_request.field_violations(3).reason(), "WRONG_TYPE");
  EXPECT_EQ(server_.Metrics().Sum("tabserve_contract_violations_total", {"wrong_type"}), 500);
}

TEST_F(Predict, CountsEachRequestUnderItsCode) {
  for (int i = 0; i < 40; ++i) {
    v1::PredictRequest request = ToyRows(2);
    if (i % 4 == 0) CellOf(request, 1, "age").set_string_value("old");
    EXPECT_EQ(connection_.Predict(request).ok(), i % 4 != 0);
  }
  const Scrape metrics = server_.Metrics();
  EXPECT_EQ(metrics.Sum("tabserve_requests_total", {R"(code="OK")"}), 30);
  EXPECT_EQ(metrics.Sum("tabserve_requests_total", {R"(code="INVALID_ARGUMENT")"}), 10);
  EXPECT_EQ(metrics.Sum("tabserve_request_duration_seconds_count"), 40);
  EXPECT_EQ(metrics.Sum("tabserve_rows_total"), 60);
  EXPECT_GT(metrics.Sum("process_resident_memory_bytes"), 1e6);
}

TEST_F(Predict, AnUnknownModelOrVersionIsNotFound) {
  v1::PredictRequest request = ToyRows(1);
  request.set_version(9);
  EXPECT_TRUE(FailsWith(connection_.Predict(request), "version 9", "1 (live)"));
  request.set_model("toys");
  EXPECT_TRUE(FailsWith(connection_.Predict(request), "Did you mean 'toy'?"));
  EXPECT_TRUE(absl::IsNotFound(connection_.GetModel("toys").status()));
  EXPECT_EQ(
      server_.Metrics().Sum("tabserve_requests_total", {R"(model="",version="")", "NOT_FOUND"}), 2);
}

TEST_F(Predict, NoTextOfARequestReachesTheLogOrTheMetrics) {
  const auto started = std::chrono::steady_clock::now();
  for (int i = 0; i < 100; ++i) {
    v1::PredictRequest request = ToyRows(1);
    request.set_id("SECRET");
    CellOf(request, 0, "city").set_string_value("SECRET");
    if (i % 4 == 1) CellOf(request, 0, "age").set_string_value("SECRET");
    if (i % 4 == 2) CellOf(request, 0, "SECRET").set_number_value(1);
    if (i % 4 == 3) request.set_model("SECRET");
    connection_.Predict(request).IgnoreError();
  }
  const auto seconds = (std::chrono::steady_clock::now() - started) / std::chrono::seconds(1);
  const std::string log = server_.log();
  EXPECT_THAT(log + server_.Metrics().text() + connection_.GetModel("toy")->DebugString(),
              Not(HasSubstr("SECRET")));
  EXPECT_THAT(log, HasSubstr(R"x("violations":"wrong_type in age (1)")x"));
  EXPECT_LE(std::ranges::count(log, '\n'), 2 + 10 * (seconds + 1));
}

TEST_F(Predict, APartialAnswerIsThatOfTheGoodRowsAlone) {
  v1::PredictRequest request = ToyRows(40);
  request.set_partial(true);
  request.mutable_rows(0)->mutable_fields()->erase("income");
  CellOf(request, 0, "city").set_string_value("Oslo");
  CellOf(request, 1, "city").set_string_value("Lyon");
  for (int row = 3; row < 39; ++row) CellOf(request, row, "plan").set_number_value(9);
  const v1::PredictResponse response = ValueOrThrow(connection_.Predict(request));

  ASSERT_EQ(response.labels_size(), 3);
  EXPECT_NEAR(response.probabilities(3), ToyProbability(2), 1e-14);
  EXPECT_NEAR(response.probabilities(5), ToyProbability(39), 1e-14);
  ASSERT_EQ(response.refused_rows_size(), 37);
  EXPECT_EQ(response.refused_rows(0).reason(), "missing_column");
  EXPECT_THAT(response.refused_rows(1).description(), HasSubstr("'9'"));
  EXPECT_EQ(OneLine(response.refused_rows(36)),
            R"(column: "plan" reason: "unknown_category" row: 38)");
  EXPECT_EQ(response.warnings(0).first_row(), 1);
  const Scrape metrics = server_.Metrics();
  EXPECT_EQ(metrics.Sum("tabserve_rows_total"), 3);
  EXPECT_EQ(metrics.Sum("tabserve_unknown_categories_total"), 1);
  EXPECT_EQ(metrics.Sum("tabserve_contract_violations_total"), 37);

  v1::PredictRequest lacking = ToyColumns(2);
  lacking.set_partial(true);
  lacking.mutable_columns()->RemoveLast();
  EXPECT_TRUE(FailsWith(connection_.Predict(lacking), "column 'plan'"));
}

TEST_F(Predict, NeverReturnsAValueThatIsNotFinite) {
  fitted::Artifact regression = ToyModel();
  *regression.mutable_pipeline()->mutable_output() = Parsed<fitted::Output>("link: EXP");
  models_.Put(2, FileBytes(regression));
  models_.Route("live: 2");
  ASSERT_TRUE(Eventually([&] { return connection_.AnsweringVersion() == 2; }));
  v1::PredictRequest request = ToyColumns(2);
  ColumnOf(request, "age").set_numbers(0, 1e9);
  EXPECT_TRUE(FailsWith(connection_.Predict(request), "row 0", "not a finite number"));
  request.set_partial(true);
  const v1::PredictResponse response = ValueOrThrow(connection_.Predict(request));
  ASSERT_EQ(response.values_size(), 1);
  EXPECT_NEAR(response.values(0), ToyProbability(1) / (1 - ToyProbability(1)), 1e-12);
}

TEST_F(Predict, DescribesTheModelWithoutItsPath) {
  const v1::GetModelResponse model = ValueOrThrow(connection_.GetModel("toy"));
  EXPECT_EQ(model.role(), "live");
  EXPECT_EQ(model.target(), "churned");
  EXPECT_EQ(model.metadata(), R"({"seed": 42})");
  EXPECT_EQ(model.answer(), v1::GetModelResponse::PROBABILITIES);
  EXPECT_EQ(OneLine(model.contract().columns(1)),
            R"(name: "income" type: NUMBER min: 0 max: 1000)");
  EXPECT_THAT(model.contract().columns(3).categories(), ElementsAre("1", "2", "3"));
  EXPECT_FALSE(model.contract().columns(3).takes_unknown());
  EXPECT_THAT(model.DebugString(), Not(HasSubstr(models_.path())));

  const auto list =
      Connection::Call(connection_.prediction, &v1::PredictionService::Stub::ListModels);
  EXPECT_EQ(ValueOrThrow(list).models(0).versions(0).sha256(), model.sha256());
  EXPECT_EQ(server_.Metrics().Sum("tabserve_model_info", {model.sha256(), R"(role="live")"}), 1);
}

}  // namespace
}  // namespace tabserve::testing
