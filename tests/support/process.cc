#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

namespace tabserve::testing {
namespace {

std::vector<char*> Pointers(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

}  // namespace

Process::Process(const std::vector<std::string>& command, const std::string& input,
                 const std::vector<std::string>& environment) {
  std::vector<char*> arguments = Pointers(command);
  arguments.push_back(nullptr);
  std::vector<char*> variables = Pointers(environment);
  for (char** variable = environ; *variable != nullptr; ++variable) variables.push_back(*variable);
  variables.push_back(nullptr);

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, 0, streams_.Write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&streams, 1, streams_.Write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&streams, 2, streams_.Write("err", "").c_str(), O_WRONLY, 0);
  const int error =
      posix_spawnp(&pid_, arguments[0], &streams, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  Signal(SIGKILL);
  Reap(0);
}

std::string Process::err() const { return Contents(streams_ / "err"); }

void Process::Signal(int signal) const {
  if (!exit_status_) kill(pid_, signal);
}

void Process::Reap(int options) {
  int status = 0;
  if (exit_status_ || waitpid(pid_, &status, options) != pid_) return;
  exit_status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool Process::HasEnded() {
  Reap(WNOHANG);
  return exit_status_.has_value();
}

Outcome Process::Wait() {
  Reap(0);
  return {exit_status_.value(), Contents(streams_ / "out"), err()};
}

Outcome RunTabserve(std::vector<std::string> arguments, const std::string& input) {
  arguments.insert(arguments.begin(), ProgramPath("tabserve"));
  return Process(arguments, input).Wait();
}

}  // namespace tabserve::testing
