#include "tabserve/server/flags.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "tabserve/base/cpus.h"
#include "tabserve/base/help.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/base/version.h"
#include "tabserve/server/log.h"

namespace tabserve::server {
namespace {

constexpr int kLargestInt = std::numeric_limits<int>::max();
constexpr double kSecondsInAWeek = 7 * 24 * 3600;

// Adds flags under one heading, each with its variable and its default.
class Group {
 public:
  Group(CLI::App& app, std::string heading) : app_(app), heading_(std::move(heading)) {}

  void Path(const char* flag, std::string& value, const char* help) {
    // An empty one would turn TLS off, or the check of clients.
    const auto check = [](const std::string& path) {
      return path.empty() ? "expected a path" : "";
    };
    Finish(app_.add_option(flag, value, help))->type_name("PATH")->check(check);
  }

  void Address(const char* flag, std::string& value, const char* help) {
    // Left to itself, gRPC takes an address with no port to mean port 443.
    const auto check = [](const std::string& address) -> std::string {
      const size_t colon = address.rfind(':');
      int port = -1;
      const bool valid = colon != std::string::npos && colon > 0 &&
                         absl::SimpleAtoi(address.substr(colon + 1), &port) && port >= 0 &&
                         port <= 65535;
      return valid ? "" : "expected HOST:PORT, such as 127.0.0.1:8001 or 0.0.0.0:8001";
    };
    Finish(app_.add_option(flag, value, help))->type_name("HOST:PORT")->check(check);
  }

  template <typename T>
  void Count(const char* flag, T& value, const char* help, int least = 1, int most = kLargestInt) {
    Finish(app_.add_option(flag, value, help))
        ->type_name("N")
        ->check(CLI::Range(least, most).description(""));
  }

  void Bytes(const char* flag, size_t& value, const char* help, size_t most = kLargestInt) {
    Finish(app_.add_option(flag, value, help))
        ->type_name("SIZE")
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
        ->check(CLI::Range(size_t{1}, most).description(""));
  }

  void Seconds(const char* flag, double& value, const char* help, double least = 0) {
    Number(flag, value, help, least, kSecondsInAWeek)->type_name("SECONDS");
  }

  void Fraction(const char* flag, double& value, const char* help) {
    Number(flag, value, help, 0, 1)->type_name("FRACTION");
  }

  void Switch(const char* flag, bool& value, const char* help) {
    Finish(app_.add_flag(flag, value, help))->default_str("");
  }

 private:
  CLI::Option* Number(const char* flag, double& value, const char* help, double least,
                      double most) {
    // CLI::Range would let NaN through.
    const auto check = [=](const std::string& text) {
      double number = 0;
      const bool valid = absl::SimpleAtod(text, &number) && number >= least && number <= most;
      return valid ? "" : absl::StrCat("expected a number from ", least, " to ", most);
    };
    return Finish(app_.add_option(flag, value, help))->check(check);
  }

  CLI::Option* Finish(CLI::Option* option) {
    const std::string name = absl::StrReplaceAll(option->get_lnames().front(), {{"-", "_"}});
    return option->group(heading_)
        ->envname("TABSERVE_" + absl::AsciiStrToUpper(name))
        ->capture_default_str();
  }

  CLI::App& app_;
  std::string heading_;
};

void AddServingFlags(Group flags, Options& options) {
  flags.Path("--models", options.models,
             "A repository, one model's folder or an artifact file. Required");
  flags.Seconds("--poll-interval", options.poll_seconds, "How often to look for changes in it",
                0.001);
  flags.Address("--listen", options.listen, "Where to serve gRPC. Port 0 picks a free one");
  flags.Address("--metrics-listen", options.metrics_listen, "Where to serve /metrics");
  flags.Address("--health-listen", options.health_listen,
                "A plaintext port that answers health checks and nothing else");
  flags.Count("--threads", options.threads, "Workers. The default follows the CPU quota", 1, 1024);
  flags.Seconds("--max-connection-age", options.max_connection_age_seconds,
                "Ask clients to reconnect this often, so that new replicas get traffic. 0: never");
  flags.Seconds("--drain-delay", options.drain_delay_seconds,
                "After SIGTERM, keep serving this long while reporting not ready");
  flags.Seconds("--drain-timeout", options.drain_timeout_seconds,
                "Then wait at most this long for calls in flight");
  flags.Switch("--probe", options.probe,
               "Serve nothing: exit with 0 if the server with these settings is ready");
}

void AddTlsFlags(Group flags, TlsOptions& tls) {
  flags.Path("--tls-cert", tls.certificate, "The server's certificate chain, as PEM");
  flags.Path("--tls-key", tls.key, "Its private key");
  flags.Path("--tls-client-ca", tls.client_ca, "Require client certificates signed by these CAs");
  flags.Count("--tls-reload-interval", tls.reload_seconds, "Seconds between readings of the files");
}

void AddLimitFlags(Group flags, Limits& limits, OverloadOptions& overload) {
  flags.Bytes("--max-request-bytes", limits.request_bytes, "In one request, such as 64MiB");
  flags.Bytes("--max-response-bytes", limits.response_bytes, "In one response");
  flags.Bytes("--max-cell-bytes", limits.cell_bytes, "In one text");
  flags.Count("--max-rows", limits.rows, "In one request");
  flags.Count("--max-columns", limits.columns, "In one request");
  flags.Bytes("--max-in-flight-bytes", overload.max_in_flight_bytes,
              "In all the large requests and answers that are being held", size_t{1} << 40);
  flags.Seconds("--send-timeout", overload.send_timeout_seconds,
                "When those bytes run out, cancel calls whose answers have lain unread this long");
  flags.Count("--max-queued", overload.max_queued, "Large requests waiting for a worker");
  flags.Count("--max-streams", overload.max_streams, "Open PredictStream calls");
  flags.Count("--max-calls-per-connection", overload.max_calls_per_connection,
              "Further calls wait in the client");
  flags.Switch("--allow-compression", overload.allow_compression,
               "Accept compressed requests, which are inflated before any limit is checked");
}

void AddWatchFlags(Group flags, WatchOptions& watch, RequestLogOptions& log) {
  flags.Count("--drift-window", watch.drift_window,
              "The recent rows that drift is measured over. 0: do not measure it", 0);
  flags.Count("--unknown-values", watch.unknown_values,
              "Let GetModel list this many of each column's commonest unknown values", 0, 100);
  flags.Fraction("--shadow-tolerance", watch.shadow_tolerance,
                 "The relative difference beyond which a shadow regression disagrees");
  flags.Path("--request-log", log.folder, "Write sampled rows to PATH/MODEL/requests.jsonl");
  flags.Fraction("--request-log-sample", log.sample, "The share of requests that is written");
  flags.Bytes("--request-log-max-bytes", log.max_bytes,
              "The size at which that file is rotated. One older file is kept");
}

// An unknown one only draws a warning, since Kubernetes sets some for a Service named tabserve.
absl::Status CheckVariables(const CLI::App& app) {
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_envname());
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> variable =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    const auto& [name, value] = variable;
    const bool is_known = std::ranges::count(known, name) > 0;
    if (!name.starts_with("TABSERVE_") || (is_known && !value.empty())) continue;
    if (is_known && name.starts_with("TABSERVE_TLS_")) {
      return InputError(name, " is empty. Give it a value, or unset it to do without.");
    }
    const std::string reason =
        is_known ? "It is empty." : "No flag has that name." + DidYouMean(name, known);
    Log(Level::kWarning, "variable_ignored", {{"name", name}, {"reason", reason}});
  }
  return absl::OkStatus();
}

// Newer releases of CLI11 drop a variable that fails its check. This throws as the flag would.
void ApplyDroppedVariables(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    const char* value = std::getenv(option->get_envname().c_str());
    if (option->count() == 0 && value != nullptr && *value != '\0') {
      option->add_result(std::string(value))->run_callback();
    }
  }
}

absl::Status CheckTogether(const Options& options) {
  if (options.models.empty() && !options.probe) {
    return InputError("--models is required: name a repository, a model's folder or an artifact.");
  }
  const TlsOptions& tls = options.tls;
  const bool wants_tls = !tls.certificate.empty() || !tls.key.empty() || !tls.client_ca.empty();
  if (wants_tls && (tls.certificate.empty() || tls.key.empty())) {
    return InputError("TLS needs both --tls-cert and --tls-key.");
  }
  if (options.overload.max_in_flight_bytes < options.limits.request_bytes) {
    return InputError("--max-in-flight-bytes (", options.overload.max_in_flight_bytes,
                      ") must be at least --max-request-bytes (", options.limits.request_bytes,
                      ").");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<Options>> ParseFlags(int argc, const char* const* argv) {
  Options options{.threads = UsableCpus()};
  CLI::App app("Serves tabserve models over gRPC.", "tabserve-server");
  app.set_version_flag("--version", absl::StrCat("tabserve-server ", ProductVersion()));
  ShowExample(app, "tabserve-server --models models --listen 0.0.0.0:8001");
  AddServingFlags({app, "Serving"}, options);
  AddTlsFlags({app, "TLS"}, options.tls);
  AddLimitFlags({app, "Limits"}, options.limits, options.overload);
  AddWatchFlags({app, "Watching the data"}, options.watch, options.request_log);
  try {
    app.parse(argc, argv);
    ApplyDroppedVariables(app);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::Error& error) {
    return InputError(error.what(), ". See --help.");
  }
  if (!options.probe) RETURN_IF_ERROR(CheckVariables(app));
  RETURN_IF_ERROR(CheckTogether(options));
  return options;
}

}  // namespace tabserve::server
