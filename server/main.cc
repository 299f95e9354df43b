#include <malloc.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "grpc/grpc.h"

#include "tabserve/base/status.h"
#include "tabserve/base/version.h"
#include "tabserve/server/engine/engine.h"
#include "tabserve/server/exporter.h"
#include "tabserve/server/flags.h"
#include "tabserve/server/log.h"
#include "tabserve/server/models/follower.h"
#include "tabserve/server/repeat.h"
#include "tabserve/server/rpc/health.h"
#include "tabserve/server/rpc/listener.h"

namespace tabserve::server {
namespace {

// Threads inherit the mask, so this comes before any is started.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void TuneLibraries() {
  // By default the allocator gives up gRPC's read buffers after every burst, and faulting them in
  // again is a tenth of the cost of a thousand rows.
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  // Debian's Abseil tracks the order of locks, which gRPC takes many of in each call.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // Never undone: gRPC's last teardown can wait ten seconds for an idle thread of its own.
  grpc_init();
}

// One bad model does not stop the others from being served, and an empty repository is waited on.
absl::Status LoadAtStart(const Options& options, Follower& follower, const LiveCatalog& catalog) {
  absl::Status status = follower.Refresh();
  if (!catalog.Get()->models.empty()) return absl::OkStatus();
  if (status.ok()) Log(Level::kWarning, "no_models_yet", {{"models", options.models}});
  return status;
}

// `address` with the port that was really bound.
std::string Bound(const std::string& address, int port) {
  return absl::StrCat(address.substr(0, address.rfind(':') + 1), port);
}

// Returns once it is time to close the ports.
void ServeUntilStopped(const Options& options, const sigset_t& signals, Lifecycle& lifecycle) {
  constexpr timespec kBetweenTrims = {.tv_sec = 2};
  int signal = 0;
  // What retired versions and bursts of large requests took would otherwise stay resident.
  while ((signal = sigtimedwait(&signals, nullptr, &kBetweenTrims)) < 0) malloc_trim(0);
  lifecycle.Enter(Lifecycle::Phase::kDraining);
  Log(Level::kInfo, "draining");
  // Load balancers take a moment to hear of it. Nobody at a terminal wants to wait for them.
  if (signal == SIGTERM) std::this_thread::sleep_for(Seconds(options.drain_delay_seconds));
  lifecycle.Enter(Lifecycle::Phase::kClosing);
}

absl::Status Serve(const Options& options) {
  const sigset_t signals = BlockStopSignals();
  std::signal(SIGPIPE, SIG_IGN);
  // The only files that the server writes are request logs, which hold its callers' data.
  umask(S_IRWXG | S_IRWXO);
  TuneLibraries();
  RETURN_IF_ERROR(RequestLog::Prepare(options.request_log));

  LiveCatalog catalog;
  Follower follower(options.models, options.watch, catalog);
  RETURN_IF_ERROR(LoadAtStart(options, follower, catalog));
  Lifecycle lifecycle(catalog);
  Engine engine(options, catalog);

  // They close in the reverse order, so health and metrics last while calls are being finished.
  ASSIGN_OR_RETURN(const auto exporter,
                   Exporter::Start(options.metrics_listen, catalog, engine.unrouted()));
  std::unique_ptr<Listener> health;
  std::unique_ptr<Listener> main;
  ASSIGN_OR_RETURN(main, Listener::StartMain(options, catalog, lifecycle, engine));
  std::vector<LogField> fields = {
      {"listen", Bound(options.listen, main->port())},
      {"metrics_listen", Bound(options.metrics_listen, exporter->port())},
      {"threads", options.threads},
      {"version", ProductVersion()}};
  if (!options.health_listen.empty()) {
    ASSIGN_OR_RETURN(health, Listener::StartHealth(options, lifecycle));
    fields.push_back({"health_listen", Bound(options.health_listen, health->port())});
  }
  Log(Level::kInfo, lifecycle.is_ready() ? "ready" : "listening", fields);

  const std::jthread following =
      Repeat(Seconds(options.poll_seconds), [&] { follower.Refresh().IgnoreError(); });
  ServeUntilStopped(options, signals, lifecycle);
  return absl::OkStatus();
}

absl::Status Run(int argc, const char* const* argv) {
  ASSIGN_OR_RETURN(const std::optional<Options> options, ParseFlags(argc, argv));
  if (!options) return absl::OkStatus();
  return options->probe ? Probe(*options) : Serve(*options);
}

}  // namespace
}  // namespace tabserve::server

int main(int argc, char** argv) {
  return tabserve::ReportExit("tabserve-server", tabserve::server::Run(argc, argv));
}
