#include <sys/resource.h>

#include <atomic>
#include <thread>

#include "grpcpp/generic/generic_stub.h"

#include "tests/server/helpers.h"
#include "tests/support/sanitizers.h"

namespace tabserve::testing {
namespace {

using Streaming = ServedToy;

TEST_F(Streaming, AnswersInOrderAndGoesOnAfterARefusal) {
  grpc::ClientContext context;
  const std::unique_ptr<Stream> stream = connection_.prediction.PredictStream(&context);
  // The large ones go to a worker.
  const auto rows_of = [](int message) { return message % 100 == 50 ? 20'000 : message % 4; };
  const std::jthread writer([&] {
    for (int message = 0; message < 300; ++message) {
      v1::PredictRequest request = ToyColumns(rows_of(message));
      request.set_id(absl::StrCat(message));
      if (message % 7 == 3) ColumnOf(request, "age").set_name("years");
      ASSERT_TRUE(stream->Write(request));
    }
    stream->WritesDone();
  });
  v1::PredictStreamResponse answer;
  for (int message = 0; message < 300; ++message) {
    ASSERT_TRUE(stream->Read(&answer));
    if (message % 7 == 3) {
      EXPECT_EQ(answer.error().code(), grpc::INVALID_ARGUMENT);
      EXPECT_EQ(answer.error().id(), absl::StrCat(message));
      EXPECT_EQ(answer.error().violations(1).reason(), "missing_column");
    } else {
      EXPECT_EQ(answer.response().id(), absl::StrCat(message));
      EXPECT_EQ(answer.response().labels_size(), rows_of(message));
    }
  }
  EXPECT_FALSE(stream->Read(&answer));
  EXPECT_TRUE(stream->Finish().ok());
  EXPECT_EQ(server_.Metrics().Sum("tabserve_requests_total"), 300);
}

TEST_F(Streaming, AnswersEachMessageWithoutWaitingForTheNext) {
  grpc::ClientContext context;
  const std::unique_ptr<Stream> stream = connection_.prediction.PredictStream(&context);
  v1::PredictStreamResponse answer;
  for (int message = 0; message < 20; ++message) {
    ASSERT_TRUE(stream->Write(ToyRows(1)));
    ASSERT_TRUE(stream->Read(&answer));
    EXPECT_NEAR(answer.response().probabilities(1), ToyProbability(0), 1e-14);
  }
}

TEST_F(Streaming, AClientThatNeverReadsIsMadeToWait) {
  grpc::ChannelArguments small_window;
  small_window.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  Connection lazy(server_.address(), grpc::InsecureChannelCredentials(), small_window);
  grpc::ClientContext context;
  const std::unique_ptr<Stream> stream = lazy.prediction.PredictStream(&context);
  // 400 MB in all, with answers as large.
  constexpr int kMessages = 8000;
  v1::PredictRequest request = ToyColumns(1);
  request.set_id(std::string(50'000, 'x'));
  std::atomic<int> written = 0;
  const std::jthread writer([&] {
    while (written < kMessages && stream->Write(request)) ++written;
  });
  for (int before = 0; written == 0 || before != written;) {
    before = written;
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  }
  EXPECT_LT(server_.Metrics().Sum("tabserve_requests_total"), 200);
  EXPECT_LT(written, kMessages);
  EXPECT_EQ(connection_.AnsweringVersion(), 1);
  context.TryCancel();
  EXPECT_EQ(server_.Stop().exit_status, 0);
}

// Calls whose answers stay in the server, since their client has a small window and never reads.
class UnreadCalls {
 public:
  UnreadCalls(const Server& server, const std::string& method, const v1::PredictRequest& request,
              int count)
      : contexts_(count) {
    grpc::ChannelArguments small_window;
    small_window.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    grpc::TemplatedGenericStub<v1::PredictRequest, v1::PredictResponse> stub(
        Connection(server.address(), grpc::InsecureChannelCredentials(), small_window).channel);
    for (grpc::ClientContext& context : contexts_) {
      const auto& call = calls_.emplace_back(
          stub.PrepareCall(&context, "/tabserve.v1.PredictionService/" + method, &events_));
      call->StartCall(this);
      AwaitEvent();
      call->WriteLast(request, {}, this);
      AwaitEvent();
    }
    EXPECT_TRUE(
        Eventually([&] { return server.Metrics().Sum("tabserve_requests_total") == count; }));
  }

  ~UnreadCalls() {
    for (grpc::ClientContext& context : contexts_) context.TryCancel();
  }

 private:
  void AwaitEvent() {
    void* tag = nullptr;
    bool ok = false;
    events_.Next(&tag, &ok);
  }

  grpc::CompletionQueue events_;
  std::vector<grpc::ClientContext> contexts_;
  std::vector<
      std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::PredictRequest, v1::PredictResponse>>>
      calls_;
};

TEST(UnreadAnswers, StayWithinTheBudgetAndGiveWayToOtherCallers) {
  const ToyRepository models;
  // An id comes back in the answer. The shorter is quick to answer, and the longer takes a worker.
  for (const size_t bytes : {300'000, 600'000}) {
    for (const char* method : {"Predict", "PredictStream"}) {
      SCOPED_TRACE(absl::StrCat(method, " ", bytes));
      const Server server(models.path(), {"--threads", "1", "--max-request-bytes", "1MB",
                                          "--max-in-flight-bytes", "2MB", "--send-timeout", "0.5"});
      v1::PredictRequest request = ToyColumns(1);
      request.set_id(std::string(bytes, 'x'));
      const UnreadCalls unread(server, method, request, 20);
      EXPECT_GT(server.Metrics().Sum("tabserve_requests_total", {"RESOURCE_EXHAUSTED"}), 0);

      Connection other(server.address());
      EXPECT_EQ(other.AnsweringVersion(), 1);
      EXPECT_TRUE(Eventually([&] { return other.Predict(request).ok(); }));
    }
  }
}

TEST(UnreadAnswers, ThatAreLargerThanTheirRequestsStopTheWorkThatIsQueued) {
  const TempFolder folder;
  std::string table = "x,y\n";
  for (int row = 0; row < 500; ++row) absl::StrAppend(&table, row, ",class", row % 100, "\n");
  folder.Write("many.csv", table);
  const std::string spec =
      folder.Write("many.yaml",
                   "{name: many, data: {path: many.csv}, target: y, cv: {kind: none}, pipeline: "
                   "[standard_scaler, logistic_regression]}");
  ASSERT_EQ(RunTabserve({"train", spec, "--models", folder / "models"}).exit_status, 0);
  const Server server(folder / "models", {"--threads", "1", "--max-request-bytes", "1MB",
                                          "--max-in-flight-bytes", "20MB"});
  // 20 kB, for an answer of 16 MB.
  auto request = Parsed<v1::PredictRequest>(R"(model: "many" columns {name: "x"})");
  request.mutable_columns(0)->mutable_integers()->Resize(20'000, 1);
  const UnreadCalls unread(server, "Predict", request, 20);
  EXPECT_EQ(server.Metrics().Sum("tabserve_requests_total", {R"("OK")"}), 2);
}

TEST(Limits, AreNamedInTheirRefusals) {
  const ToyRepository models;
  const Server server(models.path(), {"--max-rows", "1000", "--max-columns", "8",
                                      "--max-cell-bytes", "200", "--max-response-bytes", "10kB",
                                      "--max-request-bytes", "200kB", "--max-streams", "1"});
  Connection connection(server.address());
  const auto refuses = [&](const v1::PredictRequest& request, const char* flag) {
    const absl::Status status = connection.Predict(request).status();
    EXPECT_TRUE(absl::IsResourceExhausted(status)) << status;
    EXPECT_TRUE(FailsWith(status, flag));
  };
  ASSERT_OK(connection.Predict(ToyColumns(400)));
  refuses(ToyColumns(1000), "--max-response-bytes is 10000");
  refuses(ToyColumns(1001), "--max-rows is 1000");
  refuses(ToyRows(1001), "--max-rows");
  refuses(ToyColumns(10'000), "--max-request-bytes is 200000");

  v1::PredictRequest columns = ToyColumns(400);
  ColumnOf(columns, "note").set_texts(7, std::string(201, 'x'));
  refuses(columns, "--max-cell-bytes is 200");
  EXPECT_TRUE(FailsWith(connection.Infer(AsTensors(columns)), "--max-cell-bytes"));
  v1::PredictRequest rows = ToyRows(1);
  CellOf(rows, 0, "note").set_string_value(std::string(201, 'x'));
  refuses(rows, "--max-cell-bytes");
  for (const char* name : {"a", "b"}) {
    ColumnOf(columns, name);
    CellOf(rows, 0, name);
  }
  refuses(columns, "--max-columns is 8");
  refuses(rows, "--max-columns");

  grpc::ClientContext first_context;
  const std::unique_ptr<Stream> first = connection.prediction.PredictStream(&first_context);
  v1::PredictStreamResponse answer;
  ASSERT_TRUE(first->Write(ToyColumns(10'000)) && first->Read(&answer));
  EXPECT_THAT(answer.error().message(), HasSubstr("--max-request-bytes"));
  grpc::ClientContext second_context;
  EXPECT_TRUE(FailsWith(FromGrpc(connection.prediction.PredictStream(&second_context)->Finish()),
                        "--max-streams is 1"));
}

using Amplification = ServedToy;

TEST_F(Amplification, ASmallRequestCannotStandForAHugeTable) {
  v1::PredictRequest empty_rows = ToyRows(0);
  empty_rows.set_partial(true);
  for (int row = 0; row < 200'000; ++row) empty_rows.add_rows();
  EXPECT_TRUE(FailsWith(connection_.Predict(empty_rows), "7 problems"));

  v1::PredictRequest repeated_text = ToyColumns(1000);
  v1::Column& note = ColumnOf(repeated_text, "note");
  note.clear_texts();
  note.mutable_coded()->add_dictionary(std::string(1'000'000, 'x'));
  note.mutable_coded()->mutable_codes()->Resize(1000, 0);
  EXPECT_TRUE(FailsWith(connection_.Predict(repeated_text), "too large once decoded"));
}

// Sends the request that many times at once, and returns the statuses.
std::vector<absl::Status> Flood(Connection& connection, const v1::PredictRequest& request,
                                int times) {
  std::vector<absl::Status> statuses(times);
  {
    std::vector<std::jthread> callers;
    for (absl::Status& status : statuses) {
      callers.emplace_back([&] { status = connection.Predict(request).status(); });
    }
  }
  return statuses;
}

TEST(Overload, RefusesWhatDoesNotFitAndRecovers) {
  const ToyRepository models;
  const v1::PredictRequest request = ToyColumns(30'000);
  const std::pair<const char*, const char*> bounds[] = {{"--max-queued", "1"},
                                                        {"--max-in-flight-bytes", "3MB"}};
  for (const auto& [flag, value] : bounds) {
    const Server server(models.path(),
                        {"--threads", "1", "--max-request-bytes", "2MB", flag, value});
    Connection connection(server.address());
    int refused = 0;
    ASSERT_TRUE(Eventually([&] {
      for (const absl::Status& status : Flood(connection, request, 16)) {
        if (status.ok()) continue;
        ++refused;
        EXPECT_TRUE(FailsWith(status, flag));
      }
      return refused > 0;
    }));
    EXPECT_EQ(server.Metrics().Sum("tabserve_requests_total", {"RESOURCE_EXHAUSTED"}), refused);
    EXPECT_TRUE(Eventually([&] { return connection.Predict(request).ok(); }));
  }
}

TEST(Overload, OversizedAndCompressedMessagesLeaveItServingUnderAMemoryCap) {
  if (!kMemoryIsMeasurable) GTEST_SKIP() << "memory cannot be capped under a sanitizer";
  const ToyRepository models;
  Server server(models.path(),
                {"--threads", "1", "--max-request-bytes", "1MiB", "--max-in-flight-bytes", "4MiB"});
  Connection connection(server.address());
  ASSERT_EQ(connection.AnsweringVersion(), 1);
  const double before = server.Megabytes("VmHWM");
  const rlim_t cap = static_cast<rlim_t>(server.Megabytes("VmData") + 150) << 20;
  const rlimit limit = {cap, cap};
  ASSERT_EQ(prlimit(server.process().pid(), RLIMIT_DATA, &limit, nullptr), 0);

  v1::PredictRequest huge = ToyColumns(1);
  huge.set_id(std::string(200 << 20, 'x'));
  EXPECT_TRUE(absl::IsResourceExhausted(Connection(server.address()).Predict(huge).status()));
  grpc::ClientContext context;
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  v1::PredictResponse response;
  EXPECT_EQ(Connection(server.address()).prediction.Predict(&context, huge, &response).error_code(),
            grpc::UNIMPLEMENTED);
  EXPECT_EQ(Connection(server.address()).AnsweringVersion(), 1);
  EXPECT_LT(server.Megabytes("VmHWM"), before + 100);
}

TEST(Memory, ThatABurstOfLargeRequestsTookIsGivenBack) {
  if (!kMemoryIsMeasurable) GTEST_SKIP() << "a sanitizer holds freed memory back";
  const ToyRepository models;
  const Server server(models.path(), {"--threads", "1"});
  Connection connection(server.address());
  ASSERT_EQ(connection.AnsweringVersion(), 1);
  const double before = server.Megabytes("VmRSS");
  for (const absl::Status& status : Flood(connection, ToyColumns(400'000), 3)) EXPECT_OK(status);
  ASSERT_GT(server.Megabytes("VmHWM"), before + 50);
  EXPECT_TRUE(Eventually([&] { return server.Megabytes("VmRSS") < before + 25; }));
}

TEST(Compression, IsTakenWhenAllowed) {
  const ToyRepository models;
  const Server server(models.path(), {"--allow-compression"});
  grpc::ClientContext context;
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  v1::PredictResponse response;
  ASSERT_OK(FromGrpc(
      Connection(server.address()).prediction.Predict(&context, ToyColumns(500), &response)));
  EXPECT_EQ(response.labels_size(), 500);
}

}  // namespace
}  // namespace tabserve::testing
