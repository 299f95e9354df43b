#include "tabserve/train/seal/build_facts.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "absl/strings/ascii.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/version.h"

namespace tabserve {

Json DescribeBuild() {
  return {{"tabserve", ProductVersion()},
          {"compiler", TABSERVE_COMPILER},
          {"libraries", Json::parse(TABSERVE_LIBRARIES)}};
}

std::string GitCommitOf(const std::string& folder) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return "";
  const FileDescriptor from_git(ends[0]);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const char* command[] = {"git", "-C", folder.c_str(), "rev-parse", "--verify", "HEAD", nullptr};
  pid_t git = 0;
  const int error =
      posix_spawnp(&git, "git", &streams, nullptr, const_cast<char**>(command), environ);
  posix_spawn_file_actions_destroy(&streams);
  close(ends[1]);
  int status = 0;
  if (error != 0 || waitpid(git, &status, 0) != git || status != 0) return "";
  char output[128];
  const ssize_t size = read(from_git.get(), output, sizeof output);
  return size > 0 ? std::string(absl::StripAsciiWhitespace(absl::string_view(output, size))) : "";
}

}  // namespace tabserve
