#include <atomic>
#include <filesystem>
#include <thread>

#include "tests/server/helpers.h"

namespace tabserve::testing {
namespace {

// Sends requests until it is destroyed, and checks each answer against the version that it names.
class SteadyLoad {
 public:
  explicit SteadyLoad(const std::string& address) : connection_(address) {
    EXPECT_TRUE(Eventually([this] { return answers_ > 0; }));
  }

 private:
  void Run(const std::stop_token& stop) {
    const v1::PredictRequest request = ToyColumns(3);
    while (!stop.stop_requested()) {
      const auto response = connection_.Predict(request);
      ASSERT_OK(response);
      for (int row = 0; row < 3; ++row) {
        ASSERT_NEAR(response->probabilities(2 * row + 1), ToyProbability(row, response->version()),
                    1e-14);
      }
      ++answers_;
    }
  }

  Connection connection_;
  std::atomic<int> answers_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

class Rollout : public ServedToy {
 protected:
  bool GoesLive(int version) {
    return Eventually([&] { return connection_.AnsweringVersion() == version; });
  }
  bool Takes(int version, const char* role) {
    return Eventually([&] {
      return connection_.GetModel("toy", version).value_or(v1::GetModelResponse()).role() == role;
    });
  }
  bool Reaches(const char* metric, double value) {
    return Eventually([&] { return server_.Metrics().Sum(metric) == value; });
  }
};

TEST_F(Rollout, AHalfCopiedVersionLeavesTheOldOneServingUntilItIsWhole) {
  const SteadyLoad load(server_.address());
  const std::string whole = FileBytes(ToyModel(1));
  models_.Put(2, whole.substr(0, whole.size() / 2));
  models_.Route("{live: 2, previous: [1]}");
  ASSERT_TRUE(Reaches("tabserve_model_load_failures_total", 1));
  EXPECT_THAT(server_.log(), HasSubstr("toy/2/model.tabserve"));
  EXPECT_EQ(connection_.AnsweringVersion(), 1);
  models_.Put(2, whole);
  EXPECT_TRUE(GoesLive(2));
  EXPECT_TRUE(Takes(1, "previous"));
  EXPECT_EQ(server_.Metrics().Sum("tabserve_model_load_failures_total"), 1);
}

TEST_F(Rollout, BadFilesLeaveTheLastGoodState) {
  models_.Route("live: [");
  ASSERT_TRUE(Reaches("tabserve_model_load_failures_total", 1));
  EXPECT_THAT(server_.log(), HasSubstr("routing.yaml"));
  EXPECT_EQ(connection_.AnsweringVersion(), 1);
  models_.Route("{live: 1, canary: {version: 7, percent: 100}}");
  ASSERT_TRUE(Reaches("tabserve_model_load_failures_total", 2));
  models_.Put(1, "overwritten");
  ASSERT_TRUE(Reaches("tabserve_model_load_failures_total", 3));
  EXPECT_EQ(connection_.AnsweringVersion(), 1);
}

TEST_F(Rollout, AFailedLoadShowsUntilItIsPutRight) {
  for (const char* bad : {"live: [", "live: 7", "{live: 1, shadow: 7}"}) {
    models_.Route(bad);
    ASSERT_TRUE(Reaches("tabserve_model_load_failing", 1)) << bad;
    models_.Route("live: 1");
    ASSERT_TRUE(Reaches("tabserve_model_load_failing", 0)) << bad;
  }
}

TEST_F(Rollout, ModelsComeAndGo) {
  const std::string other = models_.path() + "/other";
  std::filesystem::copy(models_.path() + "/toy", other, std::filesystem::copy_options::recursive);
  EXPECT_TRUE(Eventually([&] { return connection_.GetModel("other").ok(); }));
  std::filesystem::remove_all(other);
  EXPECT_TRUE(Eventually([&] { return !connection_.GetModel("other").ok(); }));
  EXPECT_EQ(connection_.AnsweringVersion(), 1);
}

TEST(KubernetesVolume, IsFollowedThroughItsSwapOfLinks) {
  namespace fs = std::filesystem;
  const TempFolder volume;
  const auto update = [&](int live) {
    const std::string stamp = absl::StrCat("..", live);
    for (int version = 1; version <= live; ++version) {
      volume.Write(absl::StrCat(stamp, "/toy/", version, "/model.tabserve"),
                   FileBytes(ToyModel(version - 1)));
    }
    volume.Write(stamp + "/toy/routing.yaml", absl::StrCat("{live: ", live, ", previous: [1]}"));
    fs::create_symlink(stamp, volume / "..data_tmp");
    fs::rename(volume / "..data_tmp", volume / "..data");
    fs::remove_all(volume / absl::StrCat("..", live - 1));
  };
  update(1);
  fs::create_symlink("..data/toy", volume / "toy");
  const Server server(volume.path());
  Connection connection(server.address());
  ASSERT_EQ(connection.AnsweringVersion(), 1);
  const SteadyLoad load(server.address());
  for (int live = 2; live <= 5; ++live) {
    update(live);
    ASSERT_TRUE(Eventually([&] { return connection.AnsweringVersion() == live; }));
  }
  // Its file was replaced by an equal one each time, so it has kept its counts.
  EXPECT_GT(server.Metrics().Sum("tabserve_rows_total", {R"(version="1")"}), 0);
}

TEST_F(Rollout, ACanaryTakesItsShareAndAnIdTheSameSideOnEveryReplica) {
  models_.Add(2);
  models_.Route("{live: 1, canary: {version: 2, percent: 30}}");
  ASSERT_TRUE(Takes(2, "canary"));
  const Server replica(models_.path());
  Connection other(replica.address());
  int with_id = 0;
  int without_id = 0;
  for (int i = 0; i < 400; ++i) {
    const std::string id = absl::StrCat("user-", i);
    const int64_t version = connection_.AnsweringVersion(id);
    ASSERT_EQ(other.AnsweringVersion(id), version);
    with_id += version == 2;
    without_id += connection_.AnsweringVersion() == 2;
  }
  EXPECT_NEAR(with_id, 120, 30);
  // Seven standard deviations.
  EXPECT_NEAR(without_id, 120, 65);

  v1::PredictRequest request = ToyColumns(1);
  for (int i = 0; i < 20; ++i) {
    request.set_version(1 + i % 2);
    ASSERT_EQ(ValueOrThrow(connection_.Predict(request)).version(), request.version());
  }
}

TEST_F(Rollout, AShadowCountsWhatItWouldChangeOrRefuseAndAnswersNothing) {
  // It says "no" to nearly all, and needs a column that the live version does not know.
  fitted::Artifact shadow = ToyModel(-1.5);
  shadow.clear_profile();
  shadow.mutable_pipeline()->mutable_contract()->add_columns()->set_name("region");
  models_.Put(2, FileBytes(shadow));
  v1::PredictRequest request = ToyColumns(50);
  ColumnOf(request, "region").mutable_numbers()->Resize(50, 0);
  EXPECT_TRUE(FailsWith(connection_.Predict(request), "'region'"));

  models_.Route("{live: 1, shadow: 2}");
  ASSERT_TRUE(Takes(2, "shadow"));
  EXPECT_EQ(ValueOrThrow(connection_.Predict(request)).version(), 1);
  EXPECT_EQ(connection_.AnsweringVersion(), 1);
  ASSERT_TRUE(Reaches("tabserve_shadow_refusals_total", 1));
  int changed = 0;
  for (int row = 0; row < 50; ++row) {
    const double odds = ToyProbability(row) / (1 - ToyProbability(row));
    changed += odds > 1 && odds * std::exp(-1.5) <= 1;
  }
  const Scrape metrics = server_.Metrics();
  EXPECT_EQ(metrics.Sum("tabserve_shadow_rows_total"), 50);
  EXPECT_EQ(metrics.Sum("tabserve_shadow_disagreements_total"), changed);
  EXPECT_EQ(metrics.Sum("tabserve_rows_total", {R"(version="2")"}), 0);
  EXPECT_EQ(metrics.Sum("tabserve_contract_violations_total", {R"(version="2")"}), 0);
}

}  // namespace
}  // namespace tabserve::testing
