// tabserve-client against the real server.
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"

#include "tests/client/served.h"
#include "tests/support/certificates.h"

namespace tabserve::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Whole outputs are too long to print.
void ExpectSameAsOffline(const Server& server, const TempFolder& models, const std::string& model,
                         const std::vector<std::string>& rest) {
  std::vector<std::string> offline = {"predict", models / model}, online = {"predict", model};
  offline.insert(offline.end(), rest.begin(), rest.end());
  online.insert(online.end(), rest.begin(), rest.end());
  const Outcome expected = RunTabserve(offline);
  const Outcome served = RunClient(server, online);
  ASSERT_EQ(expected.exit_status, 0) << expected.err;
  ASSERT_EQ(served.exit_status, 0) << served.err;
  EXPECT_THAT(served.out, HasSubstr("prediction"));
  EXPECT_TRUE(served.out == expected.out) << model << "\n" << served.out.substr(0, 300);
}

TEST(ClientCommand, PredictsTheExamplesAsTheTrainerDoes) {
  const TempFolder models;
  const std::string names[] = {"penguins", "breast_cancer", "diabetes"};
  for (const std::string& name : names) TrainExample(name, models.path());
  const Server server(models.path());
  for (const std::string& name : names) {
    ExpectSameAsOffline(server, models, name, {SourcePath("examples/" + name + ".csv")});
  }
}

TEST(ClientCommand, PredictsRealTablesAsTheTrainerDoes) {
  SKIP_WITHOUT_SHARED_DATA();
  const TempFolder models;
  const auto train = [&](const std::string& name, std::vector<std::string> settings) {
    settings.insert(settings.end(), {"name=" + name, "data.path=" + SharedData(name + ".csv"),
                                     "cv.kind=none", "drop=[]"});
    TrainExample("penguins", models.path(), settings);
  };
  train("adult", {"target=income_bin"});
  train("telco_churn", {"target=Churn", "types.customerID=text"});
  train("california_housing", {"target=median_house_value", "model=ridge", "scoring=[rmse]"});
  const Server server(models.path());
  for (const std::string name : {"adult", "telco_churn", "california_housing"}) {
    ExpectSameAsOffline(server, models, name, {SharedData(name + ".csv")});
  }
}

TEST(ClientCommand, PredictsScoresDatesAndTextAsTheTrainerDoes) {
  const TempFolder folder;
  std::string table = "day,note,size,ok,y\n";
  for (int row = 0; row < 40; ++row) {
    absl::StrAppend(&table, 1 + row % 28, "/0", 1 + row % 9, "/2024, tag ", row % 3, " of ", row,
                    " ,", row % 4, ",", row % 5 == 0 ? "TRUE" : "false", ",", row % 2 * 2 - 1,
                    "\n");
  }
  const std::string data = folder.Write("t.csv", table);
  const Outcome trained = RunTabserve({"train", folder.Write("t.yaml", R"(
name: odd
data: {path: t.csv}
target: y
types: {note: text, size: category}
cv: {kind: none}
pipeline:
  - datetime_parts
  - regex_extract: {column: note, pattern: 'tag (\d)', output: tag}
  - column_transformer:
      - {name: num, select: number, steps: [standard_scaler]}
      - {name: cat, select: category, steps: [one_hot_encoder]}
  - ridge
)"),
                                       "--models", folder.path()});
  ASSERT_EQ(trained.exit_status, 0) << trained.err;
  const Server server(folder.path());
  ExpectSameAsOffline(server, folder, "odd", {data, "--keep", "note"});
  // On its own, this date could be read either way round.
  ExpectSameAsOffline(server, folder, "odd",
                      {folder.Write("one.csv", "day,note,size,ok\n03/04/2024,tag 1,2.0,True\n")});
  // Only the flags tell the client that this file is not written as the training file was.
  const std::string other = "day,note,size,ok\n03/04/2024 1:30:00.5 PM,tag 1,2,True\n";
  ExpectSameAsOffline(server, folder, "odd",
                      {folder.Write("other.csv", other), "--date-order", "month_first"});
}

TEST(ClientCommand, RefusesFractionsWhereTrainingHadPercentages) {
  const TempFolder folder;
  std::string table = "x,y\n";
  for (int row = 10; row < 50; ++row) absl::StrAppend(&table, row, "%,", row, "\n");
  const Outcome trained = RunTabserve({"train", folder.Write("rates.csv", table), "--target", "y",
                                       "--models", folder.path(), "--set", "model=ridge"});
  ASSERT_EQ(trained.exit_status, 0) << trained.err;
  const Server server(folder.path());
  ExpectSameAsOffline(server, folder, "rates", {folder / "rates.csv"});
  EXPECT_THAT(RunClient(server, {"predict", "rates", "-"}, "x\n0.12\n").err,
              HasSubstr("percent signs"));
}

TEST(ClientCommand, KeepsItsNotesOnAWideTableShortAsTheTrainerDoes) {
  const TempFolder folder;
  std::string header;
  for (int column = 0; column < 50; ++column) absl::StrAppend(&header, "x", column, ",");
  std::string table = header + "zone,y\n";
  for (int row = 0; row < 40; ++row) {
    for (int column = 0; column < 50; ++column)
      absl::StrAppend(&table, row * (column + 1) % 53, ".5,");
    absl::StrAppend(&table, row % 2 == 0 ? "north," : "south,", row * 7 % 40, ".5\n");
  }
  const Outcome trained = RunTabserve({"train", folder.Write("wide.csv", table), "--target", "y",
                                       "--models", folder.path(), "--set", "model=ridge"});
  ASSERT_EQ(trained.exit_status, 0) << trained.err;
  const Server server(folder.path());
  const std::string gaps = header + "zone\n" + std::string(50, ',') + "west\n";
  for (const Outcome& outcome : {RunClient(server, {"predict", "wide", "-"}, gaps),
                                 RunTabserve({"predict", folder / "wide", "-"}, gaps)}) {
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 21) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("'zone'"));
    EXPECT_THAT(outcome.err, ::testing::ContainsRegex(" 31 (more|other)"));
  }
}

class PenguinsCommand : public ::testing::Test {
 protected:
  static constexpr char kHeader[] =
      "island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex";

  const std::string& Trained() const {
    TrainExample("penguins", models_.path(), {"prep__cat__one_hot_encoder__handle_unknown=error"});
    return models_.path();
  }

  const TempFolder models_;
  Server server_{Trained(), {"--unknown-values", "5"}};
  const std::string data_ = SourcePath("examples/penguins.csv");
};

TEST_F(PenguinsCommand, ReadsAwkwardFilesAsTheTrainerDoes) {
  ExpectSameAsOffline(server_, models_, "penguins", {data_, "--keep", "year", "--keep", "sex"});
  ExpectSameAsOffline(server_, models_, "penguins", {models_.Write("empty.csv", kHeader)});
  const std::string odd =
      models_.Write("odd.csv",
                    "tag;SEX;island;bill_length_mm;bill_depth_mm;flipper_length_mm;body_mass_g\n"
                    "=1+1; Male;dream;40,5;18;;3700\n;null;Biscoe;NA;15;210;9000\n");
  ExpectSameAsOffline(server_, models_, "penguins", {odd, "--keep", "tag"});
  EXPECT_THAT(RunClient(server_, {"predict", "penguins", odd, "--keep", "tag"}).err,
              HasSubstr("'body_mass_g': out_of_range in 1 row, first on line 3"));
}

TEST_F(PenguinsCommand, ARefusedRowStopsItUnlessPartial) {
  const std::string rows = absl::StrCat(kHeader, "\nDream,40,18,190,3700,male\n",
                                        "Mars,40,18,190,3700,male\nBiscoe,47,15,217,5100,female\n");
  const Outcome whole = RunClient(server_, {"predict", "penguins", "-"}, rows);
  EXPECT_EQ(whole.exit_status, 2);
  EXPECT_EQ(whole.out, "");
  EXPECT_THAT(whole.err, AllOf(HasSubstr("island"), HasSubstr("'Mars'")));

  const Outcome partial = RunClient(server_, {"predict", "penguins", "-", "--partial"}, rows);
  EXPECT_EQ(partial.exit_status, 0);
  EXPECT_THAT(partial.out, AllOf(HasSubstr("\nAdelie,"), HasSubstr("\n,,,\nGentoo,")));
  EXPECT_THAT(partial.err, HasSubstr("refused: line 3, column 'island'"));
}

TEST_F(PenguinsCommand, ListsDescribesAndChecksHealth) {
  EXPECT_THAT(RunClient(server_, {"list"}).out, ::testing::ContainsRegex("penguins +1 +live"));
  EXPECT_EQ(nlohmann::json::parse(RunClient(server_, {"list", "--json"}).out)["models"][0]["name"],
            "penguins");
  EXPECT_THAT(RunClient(server_, {"describe", "penguins", "--version", "1"}).out,
              AllOf(HasSubstr("'Adelie', 'Chinstrap' and 'Gentoo'"),
                    HasSubstr("'female' and 'male'; no others")));
  EXPECT_EQ(RunClient(server_, {"health"}).out, "SERVING\n");
  EXPECT_EQ(RunClient(server_, {"describe", "puffins"}).exit_status, 2);
  EXPECT_EQ(RunClient(server_, {"describe", "penguins", "--version", "2"}).exit_status, 2);
  EXPECT_EQ(RunClient(server_, {"bench", "penguins", data_, "--rows", "0"}).exit_status, 2);
}

TEST_F(PenguinsCommand, BenchReportsWhatTheServerCounted) {
  const std::vector<std::string> bench = {"bench", "penguins", data_, "--json", "--seconds", "100"};
  const std::vector<std::string> variants[] = {{"--requests", "344"},
                                               {"--requests", "344", "--stream"},
                                               {"--requests", "2", "--rows", "688"}};
  for (std::vector<std::string> flags : variants) {
    const int requests = std::stoi(flags[1]);
    flags.insert(flags.begin(), bench.begin(), bench.end());
    const Outcome outcome = RunClient(server_, flags);
    ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
    const auto report = nlohmann::json::parse(outcome.out);
    EXPECT_EQ(report["requests"], requests);
    EXPECT_GT(report["latency_seconds"]["p50"], 0);
  }
  // Six passes over the table, which has 11 gaps in this column: the rows were varied.
  const Scrape metrics = server_.Metrics();
  EXPECT_EQ(metrics.Sum("tabserve_rows_total"), 6 * 344);
  EXPECT_EQ(metrics.Sum("tabserve_missing_values_total", {R"(column="sex")"}), 6 * 11);
}

TEST(ClientCommand, DescribeShowsUnknownValuesAsHarmlessText) {
  const TempFolder models;
  TrainExample("penguins", models.path());
  const Server server(models.path(), {"--unknown-values", "5"});
  RunClient(server, {"predict", "penguins", "-"},
            "island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex\n"
            "\x1b[2JMars,40,18,190,3700,male\n");
  EXPECT_THAT(RunClient(server, {"describe", "penguins"}).out,
              AllOf(HasSubstr("Unknown values sent for 'island'"), HasSubstr("Mars"),
                    ::testing::Not(HasSubstr("\x1b"))));
}

TEST(ClientCommand, PredictFollowsTheRoutingEvenToOtherClasses) {
  const TempFolder models;
  TrainExample("penguins", models.path());
  TrainExample("penguins", models.path(), {"target=island", "drop=[year, species]"});
  models.Write("penguins/routing.yaml", "live: 1\ncanary: {version: 2, percent: 100}");
  const Server server(models.path());
  const std::string data = SourcePath("examples/penguins.csv");
  EXPECT_EQ(RunClient(server, {"predict", "penguins", data}).out,
            RunTabserve({"predict", models / "penguins/2", data}).out);
  EXPECT_THAT(RunClient(server, {"predict", "penguins", data, "--version", "1"}).out,
              HasSubstr("probability_Adelie"));
}

TEST(ClientCommand, SpeaksMutualTlsAndChecksTheServer) {
  const TempFolder folder;
  TrainExample("diabetes", folder.path());
  MakeCertificate(folder / "server");
  MakeCertificate(folder / "client");
  const Server server(folder.path(),
                      {"--tls-cert", folder / "server.crt", "--tls-key", folder / "server.key",
                       "--tls-client-ca", folder / "client.crt"});
  const auto health = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), "health");
    return RunClient(server, flags).exit_status;
  };
  const std::string trust = "--tls-ca=" + folder / "server.crt";
  const std::string cert = "--tls-cert=" + folder / "client.crt";
  const std::string key = "--tls-key=" + folder / "client.key";
  EXPECT_EQ(health({trust, cert, key}), 0);
  EXPECT_EQ(health({}), 1);
  EXPECT_EQ(health({trust}), 1);
  EXPECT_EQ(health({cert, key}), 1);
  EXPECT_EQ(health({trust, cert, key, "--tls-server-name=other.invalid"}), 1);
  EXPECT_EQ(health({trust, cert}), 2);
}

TEST(ClientCommand, SaysWhichServerDidNotAnswer) {
  const TempFolder folder;
  const std::string nobody = "unix:" + folder / "socket";
  const Outcome outcome =
      Process({ProgramPath("tabserve-client"), "health", "--server", nobody}).Wait();
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no answer from " + nobody));
}

}  // namespace
}  // namespace tabserve::testing
