// The library against the real server.
#include <atomic>
#include <cmath>
#include <map>
#include <thread>

#include "tabserve/client/client.h"
#include "tabserve/repository/rollout.h"
#include "tests/client/served.h"
#include "tests/support/sanitizers.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using client::Client;

// A penguin for each mass.
client::Table Penguins(const std::vector<double>& masses) {
  const size_t rows = masses.size();
  return client::Table()
      .AddNumbers("body_mass_g", masses)
      .AddNumbers("bill_length_mm", std::vector(rows, 45.0))
      .AddNumbers("bill_depth_mm", std::vector(rows, 17.0))
      .AddNumbers("flipper_length_mm", std::vector<double>(rows, NAN))
      .AddTexts("island", std::vector<std::string>(rows, "Dream"))
      .AddTexts("sex", std::vector<std::string>(rows, ""));
}

class Serving : public ::testing::Test {
 protected:
  const std::string& Trained() const {
    TrainExample("penguins", models_.path());
    return models_.path();
  }

  const TempFolder models_;
  Server server_{Trained()};
  const Client client_ = ValueOrThrow(Client::Create({.server = server_.address(), .attempts = 1}));
};

TEST_F(Serving, PartialAnswersKeepTheirRowsAcrossParts) {
  const Client splitter =
      ValueOrThrow(Client::Create({.server = server_.address(), .part_rows = 2}));
  const auto answers =
      ValueOrThrow(splitter.Predict({.model = "penguins", .partial = true},
                                    Penguins({INFINITY, INFINITY, 3000, INFINITY, 6000})));
  const auto good = ValueOrThrow(client_.Predict({"penguins"}, Penguins({3000, 6000})));
  ASSERT_EQ(answers.refused_rows.size(), 3);
  EXPECT_EQ(answers.refused_rows[2].row, 3);
  EXPECT_EQ(answers.refused_rows[2].reason, "not_finite");
  EXPECT_THAT(answers.labels, ::testing::ElementsAre("", "", good.labels[0], "", good.labels[1]));
  EXPECT_TRUE(std::ranges::equal(answers.ProbabilitiesOf(4), good.ProbabilitiesOf(1)));
  EXPECT_TRUE(std::isnan(answers.ProbabilitiesOf(3)[2]));
}

TEST_F(Serving, AStreamAnswersInOrderAndOutlivesARefusal) {
  const auto mass = [](int i) { return i % 50 == 7 ? INFINITY : 3000.0 + i; };
  client::Stream stream = client_.OpenStream();
  {
    const std::jthread sender([&] {
      for (int i = 0; i < 200; ++i) {
        EXPECT_OK(stream.Send({.model = "penguins", .id = absl::StrCat(i)}, Penguins({mass(i)})));
      }
      stream.Close();
    });
    int received = 0;
    while (const auto answers = stream.Receive()) {
      const int i = received++;
      const auto unary = client_.Predict({"penguins"}, Penguins({mass(i)}));
      EXPECT_EQ(answers->status(), unary.status());
      if (!answers->ok() || !unary.ok()) continue;
      EXPECT_EQ((*answers)->id, absl::StrCat(i));
      EXPECT_EQ((*answers)->probabilities, unary->probabilities);
    }
    EXPECT_EQ(received, 200);
  }
  EXPECT_OK(stream.Finish());
  EXPECT_TRUE(FailsWith(stream.Send({"penguins"}, Penguins({3000})), "closed"));
  EXPECT_EQ(server_.Metrics().Sum("tabserve_requests_total", {R"(code="INVALID_ARGUMENT")"}), 8);
}

TEST_F(Serving, AStreamCanBeAbandonedAndSaysWhyItEnded) {
  EXPECT_OK(client_.OpenStream().Send({"penguins"}, Penguins({3000})));

  client::Stream brief = client_.OpenStream(std::chrono::milliseconds(20));
  EXPECT_FALSE(brief.Receive().has_value());
  EXPECT_FALSE(brief.Finish().ok());
}

TEST_F(Serving, TwoHundredPromotionsAndRollbacksUnderLoadFailNoRequest) {
  // Four versions, of which the server holds two or three: each step loads or retires one.
  const std::string model = models_ / "penguins";
  for (const char* setting : {"model__C=0.1", "model__C=10", "model__C=100"}) {
    // The label makes each version so large that a leak of retired ones would show.
    TrainExample("penguins", models_.path(),
                 {setting, "data.version=" + std::string(100'000, 'v')});
  }
  const std::string row = models_.Write("row.csv",
                                        "body_mass_g,bill_length_mm,bill_depth_mm,flipper_length_"
                                        "mm,island,sex\n4000,45,17,,Dream,\n");
  std::map<int64_t, double> offline;
  for (int version = 1; version <= 4; ++version) {
    const std::string printed = RunTabserve({"predict", VersionFolder(model, version), row}).out;
    offline[version] = std::stod(printed.substr(printed.rfind(',') + 1));
  }

  std::atomic<int64_t> last_to_answer = 0;
  const auto send = [&](const std::stop_token& stop) {
    const client::Table table = Penguins({4000, 4000, 4000});
    while (!stop.stop_requested()) {
      const auto answers = client_.Predict({"penguins"}, table);
      ASSERT_OK(answers);
      for (size_t i = 0; i < 3; ++i)
        ASSERT_EQ(answers->ProbabilitiesOf(i)[2], offline.at(answers->version));
      last_to_answer = answers->version;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  };
  const std::jthread senders[] = {std::jthread(send), std::jthread(send)};

  double settled_megabytes = 0;
  for (int step = 0; step < 200; ++step) {
    const RoutingChange change =
        ValueOrThrow(step % 6 < 3 ? Promote(model, {.version = 2 + step % 6}) : RollBack(model));
    ASSERT_TRUE(Eventually([&] { return last_to_answer == change.after.live || HasFailure(); }));
    ASSERT_FALSE(HasFailure()) << "at step " << step;
    if (step == 37) settled_megabytes = server_.Megabytes("VmRSS");
  }
  EXPECT_EQ(server_.Metrics().Sum("tabserve_model_load_failures_total"), 0);
  if (kMemoryIsMeasurable) {
    EXPECT_LT(server_.Megabytes("VmRSS"), settled_megabytes + 3);
  }
}

}  // namespace
}  // namespace tabserve::testing
