#include <cmath>

#include "CLI/CLI.hpp"
#include "grpc/grpc.h"

#include "tabserve/base/help.h"
#include "tabserve/base/status.h"
#include "tabserve/base/version.h"
#include "tabserve/client_command/commands.h"
#include "tabserve/csv/flags.h"

namespace tabserve::client {
namespace {

constexpr char kProgram[] = "tabserve-client";

using Command = absl::Status (*)(const Client&, const Arguments&);

void AddConnectionFlags(CLI::App& app, Options& options) {
  app.add_option("--server", options.server, "The server's address, or any gRPC target")
      ->capture_default_str();
  app.add_option_function<double>(
         "--timeout",
         [&](double seconds) {
           options.timeout = std::chrono::milliseconds(std::llround(seconds * 1000));
         },
         "Seconds to wait for each call (default: 30)")
      ->check(CLI::Range(0.001, 86400.0));
  app.add_option("--attempts", options.attempts, "Tries for a call while the server is unavailable")
      ->capture_default_str();

  app.add_flag_callback(
      "--tls", [&] { options.tls = options.tls.value_or(Tls()); },
      "Connect over TLS. Each of the flags below implies it");
  const auto add_tls = [&](const char* flag, std::string Tls::* field, const char* help) {
    const auto set = [&options, field](const std::string& value) {
      (options.tls ? *options.tls : options.tls.emplace()).*field = value;
    };
    app.add_option_function<std::string>(flag, set, help);
  };
  add_tls("--tls-ca", &Tls::ca_file, "Trust this authority (PEM) instead of the system's");
  add_tls("--tls-cert", &Tls::cert_file, "Our certificate (PEM), for mutual TLS");
  add_tls("--tls-key", &Tls::key_file, "Its private key (PEM)");
  add_tls("--tls-server-name", &Tls::server_name, "The name to expect in the server's certificate");
}

void AddModel(CLI::App& command, Request& request) {
  command.add_option("NAME", request.model, "The model")->required();
  command.add_option("--version", request.version, "A loaded version, by number")
      ->check(CLI::PositiveNumber);
}

void AddRows(CLI::App& command, Arguments& arguments) {
  AddModel(command, arguments.request);
  command.add_option("DATA", arguments.source.path, "A table, or - for standard input")->required();
  command.add_flag("--partial", arguments.request.partial,
                   "Go on past rows that the server refuses, and leave their answers empty");
  csv::AddReadingFlags(command, arguments.source.options);
}

void AddLoadFlags(CLI::App& command, Arguments& arguments) {
  const auto add = [&](const char* flag, auto& value, const char* help, auto least, auto most) {
    command.add_option(flag, value, help)->check(CLI::Range(least, most))->capture_default_str();
  };
  add("--rows", arguments.rows_per_request, "Rows in each request", 1, 1'000'000);
  add("--concurrency", arguments.load.in_flight, "Requests in flight", 1, 10'000);
  add("--seconds", arguments.load.seconds, "How long to send for", 0.001, 3600.0);
  command.add_option("--requests", arguments.load.max_calls, "Stop sooner, after this many")
      ->check(CLI::PositiveNumber);
  CLI::Option* rate = command.add_option("--rate", arguments.load.rate, "Start this many a second")
                          ->check(CLI::PositiveNumber);
  command.add_flag("--stream", arguments.stream, "Send the requests over one stream")
      ->excludes(rate);
}

void AddCommands(CLI::App& app, Arguments& arguments, Command& chosen) {
  const auto add = [&](const char* name, Command command, const char* help,
                       const char* example) -> CLI::App& {
    return *AddSubcommand(app, name, help, example).callback([&chosen, command] {
      chosen = command;
    });
  };
  CLI::App& list =
      add("list", List, "List the loaded models and versions", "--server models.internal:8001");
  CLI::App& describe =
      add("describe", Describe, "Show what a model takes and gives", "churn --version 2");
  CLI::App& predict = add("predict", Predict, "Print a model's answers to a table, as CSV",
                          "churn new.csv --keep customerID > answers.csv");
  CLI::App& bench = add("bench", Bench, "Measure throughput and latency with a table's rows",
                        "churn new.csv --rows 100 --seconds 10");
  CLI::App& health =
      add("health", Health, "Succeed if the server is serving", "--service liveness");

  AddModel(describe, arguments.request);
  AddRows(predict, arguments);
  predict.add_option("--keep", arguments.source.kept, "Copy this column to the output; repeatable")
      ->allow_extra_args(false);
  predict.add_option("--id", arguments.request.id, "The request id, which picks a canary's side");
  AddRows(bench, arguments);
  AddLoadFlags(bench, arguments);
  health.add_option("--service", arguments.health_service, "Ask about one service by name");
  for (CLI::App* command : {&list, &describe, &bench}) {
    command->add_flag("--json", arguments.json, "Print one JSON object");
  }
}

int Main(int argc, char** argv) {
  Arguments arguments;
  Command command = nullptr;
  CLI::App app("Talks to a tabserve-server.", kProgram);
  app.set_version_flag("--version", ProductVersion());
  // If one were required, a misspelt command would be reported as no command at all.
  app.require_subcommand(0, 1);
  app.footer("Start with:  tabserve-client list");
  // The connection's flags may come after the command too.
  app.fallthrough();
  AddConnectionFlags(app, arguments.connection);
  AddCommands(app, arguments, command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (command == nullptr) return app.exit(CLI::CallForHelp()) + 2;
  // Never undone: gRPC's last teardown can wait ten seconds for an idle thread of its own.
  grpc_init();
  const absl::StatusOr<Client> client = Client::Create(arguments.connection);
  return ReportExit(kProgram, client.ok() ? command(*client, arguments) : client.status());
}

}  // namespace
}  // namespace tabserve::client

int main(int argc, char** argv) { return tabserve::client::Main(argc, argv); }
