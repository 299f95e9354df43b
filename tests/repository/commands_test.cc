// promote, rollback, prune, versions and compare, as a user runs them.
#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"

#include "tabserve/repository/routing.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class VersionCommands : public ::testing::Test {
 protected:
  // Version 1 is a good model of the diabetes table. Version 2 is so penalized that it is useless.
  VersionCommands() {
    Train({"model__alpha=1", "data.version=may"});
    Train({"model__alpha=1e6", "seed=7"});
  }

  void Train(const std::vector<std::string>& settings) const {
    std::vector<std::string> arguments = {"train", spec_,      "--data",
                                          data_,   "--models", folder_.path()};
    for (const std::string& setting : settings)
      arguments.insert(arguments.end(), {"--set", setting});
    Succeed(arguments);
  }

  static std::string Succeed(const std::vector<std::string>& arguments) {
    const Outcome outcome = RunTabserve(arguments);
    EXPECT_EQ(outcome.exit_status, 0) << outcome.err;
    return outcome.out;
  }

  // Returns the complaint, and checks that the routing was left alone.
  std::string Refuse(const std::vector<std::string>& arguments) const {
    const Routing before = OnDisk();
    const Outcome outcome = RunTabserve(arguments);
    EXPECT_EQ(outcome.exit_status, 2) << outcome.out;
    EXPECT_EQ(OnDisk(), before);
    return outcome.err;
  }

  std::vector<std::string> Gated(const std::string& version, const std::string& condition) const {
    return {"promote", model_, version, "--require", condition, "--data", data_};
  }
  Routing OnDisk() const { return ValueOrThrow(ReadRouting(model_)); }
  double Rmse(const std::string& version) const {
    return json::parse(Succeed({"evaluate", model_ + version, data_, "--json"}))["test"]["rmse"];
  }

  const TempFolder folder_;
  const std::string model_ = folder_ / "d";
  const std::string data_ = SourcePath("examples/diabetes.csv");
  const std::string spec_ = folder_.Write(
      "d.yaml",
      "name: d\ntarget: progression\npipeline: [standard_scaler, {name: model, ridge: {}}]");
};

TEST_F(VersionCommands, TheLatestNeedsNoTrialOnceItIsLive) {
  Succeed({"promote", model_, "2"});
  EXPECT_EQ(Succeed({"promote", model_, "latest", "--canary", "5"}),
            "No change: version 2 live.\n");
  EXPECT_THAT(Refuse({"promote", model_, "2", "--canary", "5"}), HasSubstr("is live"));
}

TEST_F(VersionCommands, TakeAVersionInAndOutAgain) {
  EXPECT_THAT(Succeed({"promote", model_, "2", "--shadow"}), HasSubstr("version 2 as a shadow"));
  EXPECT_THAT(Succeed({"promote", model_, "2", "--canary", "2.5"}), HasSubstr("on 2.5% of"));
  EXPECT_EQ(OnDisk(), (Routing{1, {}, {{2, 2.5}}}));
  EXPECT_EQ(json::parse(Succeed({"promote", model_, "latest", "--json"})),
            json::parse(R"({"live": 2, "previous": [1]})"));
  EXPECT_EQ(Succeed({"rollback", model_}), "Was: version 2 live.\nNow: version 1 live.\n");
  EXPECT_EQ(Succeed({"prune", model_, "--keep", "0"}), "Deleted: 2.\nKept: 1.\n");
}

TEST_F(VersionCommands, RefuseBadArguments) {
  EXPECT_THAT(Refuse({"promote", model_, "newest"}), HasSubstr("'latest'"));
  EXPECT_THAT(Refuse({"promote", model_, "2", "--canary", "5", "--shadow"}), HasSubstr("excludes"));
  EXPECT_THAT(Refuse({"promote", model_, "2", "--canary", "nan"}), HasSubstr("100"));
  EXPECT_THAT(Refuse({"promote", model_, "2", "--canary", ""}), HasSubstr("--canary"));
  EXPECT_THAT(Refuse({"promote", model_, "2", "--data", data_}), HasSubstr("go together"));
  EXPECT_THAT(Refuse({"prune", model_, "--keep", "-1"}), HasSubstr("--keep"));
  EXPECT_THAT(Refuse({"prune", model_, "--keep", ""}), HasSubstr("--keep"));
  EXPECT_THAT(Refuse({"rollback", model_}), HasSubstr("nothing to roll back"));
  for (const char* condition : {"", "rmse", "rmse = 3", "<= 3", "rmse <=", "rmse <= live 2",
                                "rmse <= live / 2", "rmse <= 2 * live", "rmse <= live + 1 + 1"}) {
    EXPECT_THAT(Refuse(Gated("2", condition)), HasSubstr("cannot read")) << condition;
  }
  EXPECT_THAT(Refuse(Gated("2", "neg_mean_squared_error >= live")), HasSubstr("natural sign"));
  EXPECT_THAT(Refuse(Gated("2", "roc_auc >= live")), HasSubstr("roc_auc"));
}

TEST_F(VersionCommands, TheGateOpensExactlyAtItsBound) {
  const double live = Rmse("/1");
  const double worse = Rmse("/2");
  ASSERT_GT(worse, live + 10);
  EXPECT_THAT(Refuse(Gated("2", "r2 >= live - 0.005")),
              AllOf(HasSubstr("fails"), HasSubstr("442 rows")));
  Refuse(Gated("2", absl::StrCat("rmse <= live + ", worse - live - 0.01)));
  Refuse(Gated("2", absl::StrCat("rmse<=live*", worse / live - 0.001)));
  Refuse(Gated("2", "rmse < " + json(worse).dump()));
  std::vector<std::string> both = Gated("2", "rmse < 1000");
  both.insert(both.end(), {"--require", "r2 > 0.4", "--force"});
  Refuse(both);

  for (const std::string& condition :
       {absl::StrCat("rmse <= live + ", worse - live + 0.01),
        absl::StrCat("rmse<=live*", worse / live + 0.001), "rmse <= " + json(worse).dump()}) {
    Succeed(Gated("2", condition));
    EXPECT_EQ(OnDisk().live, 2) << condition;
    Succeed({"rollback", model_});
  }
}

TEST_F(VersionCommands, VersionsIsTheExperimentLog) {
  const json versions = json::parse(Succeed({"versions", model_, "--json"}))["versions"];
  ASSERT_EQ(versions.size(), 2);
  EXPECT_EQ(versions[0]["role"], "live");
  EXPECT_EQ(versions[0]["data"]["version"], "may");
  EXPECT_EQ(versions[1]["seed"], 7);
  EXPECT_EQ(versions[1]["test"], json::parse(Contents(model_ + "/2/metadata.json"))["test"]);
  EXPECT_EQ(versions[1]["changes"], json::parse(R"({"pipeline.model.ridge.alpha": 1e6})"));
  const std::string text = Succeed({"versions", model_});
  EXPECT_THAT(text, AllOf(HasSubstr("cv rmse"), HasSubstr("may"), HasSubstr("ridge.alpha=")));

  folder_.Write("d/2/metadata.json", "{");
  EXPECT_EQ(Succeed({"versions", model_}), text) << "The artifact's lineage stands in.";
  folder_.Write("d/2/metadata.json", R"({"cv": 3, "data": [], "spec": "x", "best_params": 1})");
  folder_.Write("d/3/model.tabserve", "");
  folder_.Write("d/routing.yaml", "?");
  const Outcome broken = RunTabserve({"versions", model_});
  EXPECT_EQ(broken.exit_status, 0);
  EXPECT_THAT(broken.err, AllOf(HasSubstr("routing.yaml"), HasSubstr("3/model.tabserve")));
}

TEST_F(VersionCommands, CompareGivesAnIntervalOnTheDifference) {
  const Outcome outcome = RunTabserve({"compare", model_, model_ + "/2", data_, "--json"});
  EXPECT_THAT(outcome.err, HasSubstr("flatter"));
  const json scores = json::parse(outcome.out)["scores"];
  const json& rmse = scores["rmse"];
  EXPECT_EQ(rmse["difference"], Rmse("/2") - Rmse("/1"));
  EXPECT_TRUE(0 < rmse["interval"][0] && rmse["interval"][0] < rmse["difference"] &&
              rmse["difference"] < rmse["interval"][1])
      << rmse;
  EXPECT_EQ(rmse["better"], "first");
  EXPECT_EQ(scores["r2"]["better"], "first");

  const std::string other =
      folder_.Write("new.csv", absl::StrReplaceAll(Contents(data_), {{"151", "152"}}));
  const Outcome same = RunTabserve({"compare", model_, model_, other});
  EXPECT_THAT(same.out, AllOf(HasSubstr("0 to 0"), HasSubstr("neither")));
  EXPECT_THAT(same.err, Not(HasSubstr("flatter")));
}

TEST_F(VersionCommands, CompareTakesModelsWithDifferentColumnsButNotTargets) {
  const std::string wider = folder_.Write(
      "wider.csv",
      absl::StrReplaceAll(Contents(data_), {{"progression\n", "progression,z\n"}, {"\n", ",1\n"}}));
  Succeed({"train", spec_, "--data", wider, "--models", folder_.path()});
  Succeed({"compare", model_ + "/1", model_ + "/3", wider});

  Train({"target=bmi"});
  EXPECT_THAT(Refuse({"compare", model_, model_ + "/4", data_}), HasSubstr("'bmi'"));
  EXPECT_THAT(Refuse({"compare", model_, model_, "-"}), HasSubstr("in a file"));
}

}  // namespace
}  // namespace tabserve::testing
