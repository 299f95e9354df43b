#include "tests/support/server.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace tabserve::testing {
namespace {

std::vector<std::string> Command(const std::string& models, const std::vector<std::string>& flags) {
  std::vector<std::string> command = {ProgramPath("tabserve-server"), "--models", models};
  command.insert(command.end(), flags.begin(), flags.end());
  return command;
}

// As variables, so that flags override them. The first of a name counts.
std::vector<std::string> WithDefaults(std::vector<std::string> environment) {
  environment.insert(environment.end(),
                     {"TABSERVE_LISTEN=127.0.0.1:0", "TABSERVE_METRICS_LISTEN=127.0.0.1:0",
                      "TABSERVE_POLL_INTERVAL=0.01", "TABSERVE_DRAIN_DELAY=0"});
  return environment;
}

std::string LoggedText(const std::string& log, const std::string& key) {
  const std::string before = "\"" + key + "\":\"";
  const size_t found = log.find(before);
  if (found == std::string::npos) return "";
  const size_t start = found + before.size();
  return log.substr(start, log.find('"', start) - start);
}

}  // namespace

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

Scrape::Scrape(std::string text) : text_(std::move(text)) {}

double Scrape::Sum(const std::string& name, const std::vector<std::string>& labels) const {
  double sum = std::nan("");
  for (const absl::string_view line : absl::StrSplit(text_, '\n')) {
    const auto has = [&](const std::string& label) { return absl::StrContains(line, label); };
    if (line.substr(0, line.find_first_of("{ ")) != name || !std::ranges::all_of(labels, has)) {
      continue;
    }
    sum = (std::isnan(sum) ? 0 : sum) + std::stod(std::string(line.substr(line.rfind(' '))));
  }
  return sum;
}

Server::Server(const std::string& models, const std::vector<std::string>& flags,
               const std::vector<std::string>& environment)
    : process_(Command(models, flags), "", WithDefaults(environment)) {
  const auto listens = [&] {
    const std::string lines = log();
    return absl::StrContains(lines, "\"listen\":") && lines.ends_with('\n');
  };
  Eventually([&] { return listens() || process_.HasEnded(); });
  if (!listens()) throw std::runtime_error("the server did not start: " + log());
  address_ = LoggedText(log(), "listen");
  metrics_address_ = LoggedText(log(), "metrics_listen");
  health_address_ = LoggedText(log(), "health_listen");
}

FileDescriptor Server::ConnectToMetrics() const {
  FileDescriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in peer = {
      .sin_family = AF_INET,
      .sin_port = htons(std::stoi(metrics_address_.substr(metrics_address_.rfind(':') + 1))),
      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&peer), sizeof(peer)) != 0) {
    throw std::runtime_error("cannot connect to " + metrics_address_);
  }
  return connection;
}

Scrape Server::Metrics() const {
  const FileDescriptor connection = ConnectToMetrics();
  constexpr absl::string_view kRequest = "GET /metrics HTTP/1.0\r\n\r\n";
  if (write(connection.get(), kRequest.data(), kRequest.size()) != kRequest.size()) {
    throw std::runtime_error("cannot scrape " + metrics_address_);
  }
  std::string response;
  char piece[1 << 14];
  for (ssize_t size = 0; (size = read(connection.get(), piece, sizeof(piece))) > 0;) {
    response.append(piece, size);
  }
  return Scrape(response.substr(response.find("\r\n\r\n") + 4));
}

double Server::Megabytes(const std::string& figure) const {
  std::ifstream status("/proc/" + std::to_string(process_.pid()) + "/status");
  for (std::string word; status >> word;) {
    if (double kilobytes = 0; word == figure + ":" && status >> kilobytes) return kilobytes / 1024;
  }
  throw std::runtime_error("the server has no " + figure);
}

Outcome Server::Stop() {
  process_.Signal(SIGTERM);
  return process_.Wait();
}

}  // namespace tabserve::testing
