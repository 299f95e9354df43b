#include <poll.h>

#include <csignal>
#include <filesystem>
#include <regex>

#include "absl/strings/match.h"
#include "grpcpp/generic/generic_stub.h"

#include "tabserve/base/cpus.h"
#include "tabserve/runtime/artifact/envelope.h"
#include "tests/server/helpers.h"
#include "tests/support/certificates.h"

namespace tabserve::testing {
namespace {

// For a server that is expected not to start.
Outcome RunServer(std::vector<std::string> flags, const std::vector<std::string>& variables = {}) {
  flags.insert(flags.begin(), ProgramPath("tabserve-server"));
  std::vector<std::string> environment = variables;
  environment.insert(environment.end(),
                     {"TABSERVE_LISTEN=127.0.0.1:0", "TABSERVE_METRICS_LISTEN=127.0.0.1:0"});
  return Process(flags, "", environment).Wait();
}

TEST(Start, TheProgramHoldsNoFittingCode) {
  const auto symbols = [](const char* program) {
    return Process({"nm", "--demangle", ProgramPath(program)}).Wait().out;
  };
  const std::string server = symbols("tabserve-server");
  const std::string trainer = symbols("tabserve");
  ASSERT_NE(server.find("tabserve::Predictor::Predict"), std::string::npos);
  // Every learner takes its settings and a Dataset.
  for (const char* name : {"tabserve::Dataset", "tabserve::spec::", "tabserve::csv::", "tbb::"}) {
    EXPECT_NE(trainer.find(name), std::string::npos) << name;
    EXPECT_EQ(server.find(name), std::string::npos) << name;
  }
}

TEST(Start, FailsNamingTheFileIfNoArtifactIsGood) {
  std::string flipped = FileBytes(ToyModel());
  flipped[flipped.size() / 2] ^= 1;
  const std::pair<std::string, const char*> cases[] = {
      {flipped, "checksum"}, {WrapInEnvelope("", kArtifactFormat + 1), "format version 2"}};
  for (const auto& [bytes, cause] : cases) {
    const ToyRepository models;
    models.Put(1, bytes);
    const Outcome outcome = RunServer({"--models", models.path()});
    EXPECT_EQ(outcome.exit_status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("toy/1/model.tabserve"), HasSubstr(cause),
                                   Not(HasSubstr("\"ready\""))));
  }
}

TEST(Start, ServesAnArtifactAVersionOrAModelFolder) {
  const ToyRepository models;
  models.Add(4);
  const std::pair<const char*, int> cases[] = {
      {"/toy/4/model.tabserve", 4}, {"/toy/4/", 4}, {"/toy/", 1}};
  for (const auto& [inside, version] : cases) {
    const Server server(models.path() + inside);
    EXPECT_EQ(Connection(server.address()).AnsweringVersion(), version) << inside;
  }
}

TEST(Start, WaitsUnreadyOnAnEmptyRepository) {
  const TempFolder models;
  const Server server(models.path());
  Connection connection(server.address());
  EXPECT_EQ(ValueOrThrow(connection.Check()), Health::NOT_SERVING);
  EXPECT_EQ(ValueOrThrow(connection.Check("liveness")), Health::SERVING);
  EXPECT_TRUE(absl::IsNotFound(connection.Check("other").status()));
  EXPECT_EQ(RunServer({"--probe", "--listen", server.address()}).exit_status, 1);
  models.Write("toy/1/model.tabserve", FileBytes(ToyModel()));
  EXPECT_TRUE(Eventually([&] { return ValueOrThrow(connection.Check()) == Health::SERVING; }));
  EXPECT_EQ(RunServer({"--probe", "--listen", server.address()}).exit_status, 0);
}

TEST(Start, FailsAtOnceOnAPortInUse) {
  const ToyRepository models;
  const Server first(models.path());
  const std::pair<const char*, std::string> cases[] = {
      {"--listen", first.address()},
      {"--health-listen", first.address()},
      {"--metrics-listen", first.metrics_address()}};
  for (const auto& [flag, address] : cases) {
    const Outcome second = RunServer({"--models", models.path(), flag, address});
    EXPECT_EQ(second.exit_status, 2);
    EXPECT_THAT(second.err, HasSubstr(absl::StrCat("cannot listen on ", address, " (", flag)));
  }
}

TEST(Start, RefusesBadSettings) {
  const ToyRepository models;
  const std::pair<const char*, const char*> cases[] = {
      {"TABSERVE_LISTEN=127.0.0.1", "HOST:PORT"},
      {"TABSERVE_THREADS=0", "--threads"},
      {"TABSERVE_POLL_INTERVAL=nan", "--poll-interval"},
      {"TABSERVE_MAX_REQUEST_BYTES=1GiB", "--max-in-flight-bytes"},
      {"TABSERVE_TLS_CLIENT_CA=", "TABSERVE_TLS_CLIENT_CA is empty"},
      {"TABSERVE_TLS_KEY=key.pem", "both --tls-cert and --tls-key"},
      {"TABSERVE_TLS_CLIENT_CA=ca.pem", "both --tls-cert and --tls-key"},
  };
  for (const auto& [variable, expected] : cases) {
    const Outcome outcome = RunServer({"--models", models.path()}, {variable});
    EXPECT_EQ(outcome.exit_status, 2) << variable;
    EXPECT_THAT(outcome.err, HasSubstr(expected));
  }
  EXPECT_THAT(RunServer({}).err, HasSubstr("--models is required"));
  EXPECT_EQ(RunServer({"--models", models.path() + "/absent"}).exit_status, 2);
}

TEST(Start, DoesNotPassOverASettingInSilence) {
  const ToyRepository models;
  // What a script makes of a variable that is not set.
  const Outcome empty = RunServer({"--models", models.path(), "--tls-cert", "", "--tls-key", ""});
  EXPECT_EQ(empty.exit_status, 2);
  EXPECT_THAT(empty.err, HasSubstr("--tls-cert"));

  const std::string log =
      RunServer({}, {"TABSERVE_MAX_ROW=5", "TABSERVE_LISTEN=", "TABSERVE_THREADS=1"}).err;
  EXPECT_THAT(log, AllOf(HasSubstr("TABSERVE_MAX_ROWS"), HasSubstr("TABSERVE_LISTEN"),
                         Not(HasSubstr("TABSERVE_THREADS"))));
}

TEST(Start, TakesEveryFlagFromAVariableAndDefaultsToLoopback) {
  const std::string help = RunServer({"--help"}).out;
  // The layout differs between releases of CLI11.
  EXPECT_THAT(help, ::testing::ContainsRegex("--listen HOST:PORT[= []+127.0.0.1:8001"));
  EXPECT_THAT(help, ::testing::ContainsRegex("--metrics-listen HOST:PORT[= []+127.0.0.1:8002"));
  const auto count = [&](const char* pattern) {
    const std::regex piece(pattern);
    return std::distance(std::sregex_iterator(help.begin(), help.end(), piece), {});
  };
  // All but --version.
  EXPECT_EQ(count("TABSERVE_"), count("\n {2,10}--") - 1);

  const ToyRepository models;
  const auto threads = [](int count) { return HasSubstr(absl::StrCat("\"threads\":", count)); };
  EXPECT_THAT(Server(models.path()).log(), threads(UsableCpus()));
  EXPECT_THAT(Server(models.path(), {}, {"TABSERVE_THREADS=3"}).log(), threads(3));
  EXPECT_THAT(Server(models.path(), {"--threads", "5"}, {"TABSERVE_THREADS=3"}).log(), threads(5));
}

TEST(Stop, ReportsNotReadyButServesOnDuringTheDelay) {
  const ToyRepository models;
  Server server(models.path(), {"--drain-delay", "300"});
  Connection connection(server.address());
  grpc::ClientContext context;
  const auto watch = connection.health.Watch(&context, {});
  Health health;
  ASSERT_TRUE(watch->Read(&health));
  EXPECT_EQ(health.status(), Health::SERVING);

  server.process().Signal(SIGTERM);
  ASSERT_TRUE(watch->Read(&health));
  EXPECT_EQ(health.status(), Health::NOT_SERVING);
  EXPECT_EQ(ValueOrThrow(connection.Check("liveness")), Health::SERVING);
  EXPECT_EQ(Connection(server.address()).AnsweringVersion(), 1);
}

TEST(Stop, FinishesWhatIsInFlightEndsIdleCallsAndExitsWithZero) {
  const ToyRepository models;
  Server server(models.path(), {"--drain-timeout", "300"});
  Connection connection(server.address());
  grpc::ClientContext watch_context;
  const auto watch = connection.health.Watch(&watch_context, {});
  Health health;
  ASSERT_TRUE(watch->Read(&health));
  grpc::ClientContext context;
  const std::unique_ptr<Stream> stream = connection.prediction.PredictStream(&context);
  ASSERT_TRUE(stream->Write(ToyColumns(200'000)));
  ASSERT_TRUE(Eventually([&] { return server.Metrics().Sum("tabserve_rows_total") > 0; }));

  server.process().Signal(SIGTERM);
  v1::PredictStreamResponse answer;
  ASSERT_TRUE(stream->Read(&answer));
  EXPECT_EQ(answer.response().labels_size(), 200'000);
  EXPECT_FALSE(stream->Read(&answer));
  EXPECT_EQ(stream->Finish().error_code(), grpc::UNAVAILABLE);
  while (watch->Read(&health)) continue;
  EXPECT_EQ(health.status(), Health::NOT_SERVING);
  const Outcome outcome = server.process().Wait();
  EXPECT_EQ(outcome.exit_status, 0);
  EXPECT_THAT(outcome.err, ::testing::EndsWith("\"event\":\"draining\"}\n"));
}

TEST(Connections, AreRenewedWithoutAFailedCall) {
  const ToyRepository models;
  const Server server(models.path(), {"--max-connection-age", "0.1"});
  Connection connection(server.address());
  ASSERT_EQ(connection.AnsweringVersion(), 1);
  EXPECT_TRUE(connection.channel->WaitForStateChange(
      GRPC_CHANNEL_READY, std::chrono::system_clock::now() + std::chrono::minutes(1)));
  EXPECT_EQ(connection.AnsweringVersion(), 1);
}

// The status of a call with one empty message, to any method.
grpc::StatusCode CodeOf(const Connection& connection, const std::string& method) {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  const grpc::Slice nothing;
  grpc::ByteBuffer response;
  grpc::Status status;
  const auto call = grpc::GenericStub(connection.channel)
                        .PrepareUnaryCall(&context, method, grpc::ByteBuffer(&nothing, 1), &queue);
  call->StartCall();
  call->Finish(&response, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  return status.error_code();
}

TEST(MetricsPort, IsNotHeldUpByConnectionsThatSayNothing) {
  const ToyRepository models;
  const Server server(models.path());
  const FileDescriptor silent[] = {server.ConnectToMetrics(), server.ConnectToMetrics()};
  EXPECT_EQ(server.Metrics().Sum("tabserve_model_info"), 1);
  for (const FileDescriptor& connection : silent) {
    pollfd news = {.fd = connection.get(), .events = POLLIN};
    EXPECT_EQ(poll(&news, 1, 0), 0) << "the scrape waited for this one to be closed";
  }
}

TEST(HealthPort, AnswersHealthAndNothingElse) {
  const ToyRepository models;
  const Server server(models.path(), {"--health-listen", "127.0.0.1:0"});
  Connection health(server.health_address());
  const Connection main(server.address());
  EXPECT_EQ(ValueOrThrow(health.Check()), Health::SERVING);
  std::vector<std::string> methods = {
      "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"};
  for (const char* name : {"tabserve.v1.PredictionService", "inference.GRPCInferenceService"}) {
    const auto* service =
        google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
    for (int i = 0; i < service->method_count(); ++i) {
      methods.push_back(absl::StrCat("/", name, "/", service->method(i)->name()));
    }
  }
  for (const std::string& method : methods) {
    EXPECT_EQ(CodeOf(health, method), grpc::UNIMPLEMENTED) << method;
    EXPECT_NE(CodeOf(main, method), grpc::UNIMPLEMENTED) << method;
  }
}

bool AnswersOverTls(const Server& server, const std::string& trusted, const std::string& own = "") {
  const grpc::SslCredentialsOptions options = {Contents(trusted + ".crt"),
                                               own.empty() ? "" : Contents(own + ".key"),
                                               own.empty() ? "" : Contents(own + ".crt")};
  return Connection(server.address(), grpc::SslCredentials(options)).AnsweringVersion() == 1;
}

TEST(Tls, RefusesPlaintextAndTakesUpANewCertificate) {
  const ToyRepository models;
  const TempFolder files;
  const std::string served = files / "served";
  MakeCertificate(served);
  const Server server(models.path(), {"--tls-cert", served + ".crt", "--tls-key", served + ".key",
                                      "--tls-reload-interval", "1"});
  EXPECT_TRUE(AnswersOverTls(server, served));
  EXPECT_EQ(Connection(server.address()).AnsweringVersion(), 0);
  MakeCertificate(served);
  EXPECT_TRUE(Eventually([&] { return AnswersOverTls(server, served); }));
}

TEST(Tls, KeepsItsCertificateWhileTheFilesAreBad) {
  const ToyRepository models;
  const TempFolder files;
  for (const char* name : {"old", "new"}) MakeCertificate(files / name);
  const auto put = [&](const std::string& name, const std::string& extension) {
    std::filesystem::copy(files / (name + extension), files / ("served" + extension),
                          std::filesystem::copy_options::overwrite_existing);
  };
  put("old", ".crt");
  put("old", ".key");
  const Server server(models.path(), {"--tls-cert", files / "served.crt", "--tls-key",
                                      files / "served.key", "--tls-reload-interval", "1"});
  const auto logs = [&](const char* text) {
    return Eventually([&] { return absl::StrContains(server.log(), text); });
  };
  put("new", ".crt");
  ASSERT_TRUE(logs("that certificate's unencrypted PEM key"));
  std::filesystem::remove(files / "served.key");
  ASSERT_TRUE(logs("No such file"));
  EXPECT_TRUE(AnswersOverTls(server, files / "old"));
  put("new", ".key");
  EXPECT_TRUE(Eventually([&] { return AnswersOverTls(server, files / "new"); }));
  EXPECT_THAT(server.log(), AllOf(HasSubstr("tls_reload_failed"), HasSubstr("tls_reloaded")));
}

TEST(Tls, MutualTakesOnlyClientsThatItsAuthoritySigned) {
  const ToyRepository models;
  const TempFolder files;
  for (const char* name : {"served", "known", "stranger"}) MakeCertificate(files / name);
  const Server server(models.path(),
                      {"--tls-cert", files / "served.crt", "--tls-key", files / "served.key",
                       "--tls-client-ca", files / "known.crt"});
  EXPECT_TRUE(AnswersOverTls(server, files / "served", files / "known"));
  EXPECT_FALSE(AnswersOverTls(server, files / "served", files / "stranger"));
  EXPECT_FALSE(AnswersOverTls(server, files / "served"));

  const Outcome mismatched = RunServer({"--models", models.path(), "--tls-cert",
                                        files / "served.crt", "--tls-key", files / "known.key"});
  EXPECT_EQ(mismatched.exit_status, 2);
  EXPECT_THAT(mismatched.err, HasSubstr("--tls-key"));
}

}  // namespace
}  // namespace tabserve::testing
