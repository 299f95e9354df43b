// The library against a stand-in server, which can misbehave on demand.
#include <atomic>
#include <cmath>
#include <functional>
#include <mutex>
#include <numeric>
#include <thread>

#include "grpcpp/grpcpp.h"

#include "tabserve/client/client.h"
#include "tabserve/client_command/load.h"
#include "tabserve/v1/prediction.grpc.pb.h"
#include "tests/support/paths.h"
#include "tests/support/status_matchers.h"

namespace tabserve::client {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using testing::FailsWith;
using testing::ValueOrThrow;

// Answers each row with the number in its first column. Every routed request gets a newer version.
class EchoServer : public v1::PredictionService::Service {
 public:
  // May change the response or fail the call, whose number, from 0, it is given.
  using Meddler = std::function<grpc::Status(int call, v1::PredictResponse&)>;

  explicit EchoServer(Meddler meddler = nullptr) : meddler_(std::move(meddler)) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_);
    server_ = builder.RegisterService(this).BuildAndStart();
  }

  std::string address() const { return absl::StrCat("127.0.0.1:", port_); }
  std::vector<v1::PredictRequest> requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
  }
  Client Connect(Options options = {}) const {
    options.server = address();
    return ValueOrThrow(Client::Create(options));
  }

  grpc::Status Predict(grpc::ServerContext*, const v1::PredictRequest* request,
                       v1::PredictResponse* response) override {
    const std::lock_guard lock(mutex_);
    const int call = static_cast<int>(requests_.size());
    requests_.push_back(*request);
    response->set_version(request->version() != 0 ? request->version() : call + 1);
    if (!request->columns().empty()) *response->mutable_values() = request->columns(0).numbers();
    return meddler_ ? meddler_(call, *response) : grpc::Status::OK;
  }

 private:
  const Meddler meddler_;
  mutable std::mutex mutex_;
  std::vector<v1::PredictRequest> requests_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

std::vector<double> Counting(size_t rows) {
  std::vector<double> numbers(rows);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Table CountingTable(size_t rows) { return Table().AddNumbers("x", Counting(rows)); }

TEST(Client, SplitsATableAndPinsItsPartsToOneVersion) {
  const EchoServer server;
  const Predictions answers =
      ValueOrThrow(server.Connect({.part_rows = 10}).Predict({"m"}, CountingTable(25)));
  EXPECT_EQ(answers.values, Counting(25));
  std::vector<int64_t> versions;
  for (const v1::PredictRequest& request : server.requests()) versions.push_back(request.version());
  EXPECT_THAT(versions, ElementsAre(0, 1, 1));
}

TEST(Client, KeepsEachPartUnderItsSizeAndSendsOnlyItsOwnTexts) {
  const EchoServer server;
  std::vector<std::string> texts;
  for (int row = 0; row < 100; ++row) texts.emplace_back(1000, static_cast<char>('a' + row / 4));
  const Client client = server.Connect({.part_bytes = 5000});
  EXPECT_EQ(ValueOrThrow(client.Predict({"m"}, CountingTable(100).AddTexts("t", texts))).rows, 100);
  ASSERT_EQ(server.requests().size(), 25);
  EXPECT_THAT(server.requests()[3].columns(1).coded().dictionary(), ElementsAre(texts[12]));
}

TEST(Client, CountsRowsOfWarningsAndErrorsFromTheTablesStart) {
  const EchoServer server([](int call, v1::PredictResponse& response) {
    if (call == 4) return grpc::Status(grpc::StatusCode::INVALID_ARGUMENT, "row 1 is bad");
    if (call == 0) return grpc::Status::OK;
    v1::Warning& warning = *response.add_warnings();
    warning.set_count(2);
    warning.set_first_row(3);
    return grpc::Status::OK;
  });
  const Client client = server.Connect({.part_rows = 10});
  const Predictions answers = ValueOrThrow(client.Predict({"m"}, CountingTable(30)));
  ASSERT_EQ(answers.warnings.size(), 1);
  EXPECT_EQ(answers.warnings[0].count, 4);
  EXPECT_EQ(answers.warnings[0].first_row, 13);
  EXPECT_TRUE(
      FailsWith(client.Predict({"m"}, CountingTable(30)), "table's row 10", "row 1 is bad"));
  EXPECT_EQ(server.requests().size(), 5) << "A refusal is not retried.";
}

TEST(Client, RefusesAMalformedTableWithoutSendingIt) {
  const EchoServer server;
  const Client client = server.Connect();
  EXPECT_TRUE(
      FailsWith(client.Predict({"m"}, CountingTable(2).AddTexts("t", {"a"})), "'t' has 1 row"));
  EXPECT_TRUE(FailsWith(client.Predict({"m"}, Table().AddCoded("t", {"a"}, {1})), "the code 1"));
  EXPECT_TRUE(FailsWith(client.Predict({"m"}, Table().AddTexts("t", {"\xff"})), "UTF-8"));
  EXPECT_TRUE(server.requests().empty());
  EXPECT_EQ(ValueOrThrow(client.Predict({"m"}, CountingTable(0))).rows, 0);
}

TEST(Client, DoesNotTrustTheSizesInAnAnswer) {
  const EchoServer server([](int call, v1::PredictResponse& response) {
    if (call == 0) response.add_values(0);
    if (call == 1) response.add_probabilities(0);
    if (call == 2) {
      response.mutable_values()->RemoveLast();
      response.add_refused_rows()->set_row(3);
    }
    return grpc::Status::OK;
  });
  for (int call = 0; call < 3; ++call) {
    EXPECT_TRUE(absl::IsInternal(server.Connect().Predict({"m"}, CountingTable(3)).status()))
        << call;
  }
}

TEST(Client, RetriesWhileTheServerIsUnavailable) {
  const auto fail_twice = [](int call, v1::PredictResponse&) {
    return call < 2 ? grpc::Status(grpc::StatusCode::UNAVAILABLE, "draining") : grpc::Status::OK;
  };
  // More than gRPC keeps for a retry by default.
  const Table table = CountingTable(100'000);
  const EchoServer enough(fail_twice), too_few(fail_twice);
  EXPECT_OK(enough.Connect({.attempts = 3, .part_rows = 100'000}).Predict({"m"}, table));
  EXPECT_EQ(enough.requests().size(), 3);
  EXPECT_TRUE(FailsWith(too_few.Connect({.attempts = 2}).Predict({"m"}, table), too_few.address(),
                        "draining"));
}

TEST(Client, GivesUpAtItsDeadline) {
  std::atomic<bool> has_given_up = false;
  const EchoServer server([&](int, v1::PredictResponse&) {
    has_given_up.wait(false);
    return grpc::Status::OK;
  });
  const auto answers = server.Connect({.timeout = 20ms}).Predict({"m"}, CountingTable(1));
  EXPECT_TRUE(absl::IsDeadlineExceeded(answers.status())) << answers.status();
  has_given_up = true;
  has_given_up.notify_all();
}

TEST(Client, TakesTurnsAmongAddressesAndOutlivesOneOfThem) {
  const EchoServer first;
  auto second = std::make_unique<EchoServer>();
  const Client client = ValueOrThrow(
      Client::Create({absl::StrCat("ipv4:", first.address(), ",", second->address())}));
  // The two connections come up one after the other.
  for (int tries = 0; first.requests().empty() || second->requests().empty(); ++tries) {
    ASSERT_LT(tries, 1000);
    ASSERT_OK(client.Predict({"m"}, CountingTable(1)));
    std::this_thread::sleep_for(5ms);
  }
  const size_t before = first.requests().size();
  for (int i = 0; i < 10; ++i) ASSERT_OK(client.Predict({"m"}, CountingTable(1)));
  EXPECT_EQ(first.requests().size(), before + 5);

  second.reset();
  for (int i = 0; i < 10; ++i) ASSERT_OK(client.Predict({"m"}, CountingTable(1)));
}

TEST(Client, RefusesOptionsThatCannotWork) {
  const testing::TempFolder folder;
  EXPECT_TRUE(FailsWith(Client::Create({.attempts = 6}), "from 1 to 5"));
  EXPECT_TRUE(FailsWith(Client::Create({.server = "http://127.0.0.1:1"}), "HOST:PORT"));
  EXPECT_TRUE(FailsWith(Client::Create({.tls = Tls{.cert_file = "a.pem"}}), "and its key"));
  EXPECT_TRUE(FailsWith(Client::Create({.tls = Tls{folder / "absent"}}), "absent"));
  EXPECT_TRUE(FailsWith(Client::Create({.tls = Tls{folder.Write("ca", "")}}), "not a PEM"));
}

TEST(Load, SendsItsRequestsInTurnAndCountsFailures) {
  const EchoServer server([](int call, v1::PredictResponse&) {
    return call % 4 == 0 ? grpc::Status(grpc::StatusCode::ABORTED, "no") : grpc::Status::OK;
  });
  Load load{.in_flight = 3, .seconds = 100, .max_calls = 40};
  for (const char* id : {"a", "b"}) {
    v1::PredictRequest request;
    request.set_id(id);
    load.requests.push_back(request.SerializeAsString());
  }
  const LoadReport report = RunLoad(ValueOrThrow(OpenChannel({server.address()})), load);
  EXPECT_EQ(report.answered(), 30);
  EXPECT_EQ(report.failures, 10);
  EXPECT_EQ(report.first_failure, absl::AbortedError("no"));
  EXPECT_EQ(std::ranges::count(server.requests(), "b", &v1::PredictRequest::id), 20);
}

TEST(Load, HoldsToARate) {
  const EchoServer server;
  const Load load{.requests = {""}, .rate = 100, .seconds = 100, .max_calls = 11};
  const LoadReport report = RunLoad(ValueOrThrow(OpenChannel({server.address()})), load);
  EXPECT_EQ(report.answered(), 11);
  EXPECT_GE(report.seconds, 0.1);
}

TEST(Load, CountsAStreamThatFailsAsAWhole) {
  const EchoServer server;
  const Load load{.method = kPredictStreamMethod, .requests = {""}, .seconds = 100};
  const LoadReport report = RunLoad(ValueOrThrow(OpenChannel({server.address()})), load);
  EXPECT_EQ(report.answered(), 0);
  EXPECT_TRUE(absl::IsUnimplemented(report.first_failure)) << report.first_failure;
}

TEST(Load, PercentilesAreByNearestRank) {
  const LoadReport report{.latencies = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}};
  EXPECT_EQ(report.Percentile(50), 5);
  EXPECT_EQ(report.Percentile(90), 9);
  EXPECT_EQ(report.Percentile(99), 10);
  EXPECT_EQ(LoadReport().Percentile(50), 0);
}

}  // namespace
}  // namespace tabserve::client
