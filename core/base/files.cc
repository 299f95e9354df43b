#include "tabserve/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "tabserve/base/status.h"

namespace tabserve {

FileDescriptor::~FileDescriptor() {
  if (is_open()) close(descriptor_);
}

absl::Status FileError(absl::string_view action, absl::string_view path) {
  const int error = errno;
  const std::string message =
      absl::StrCat("cannot ", action, " ", path, ": ", std::strerror(error));
  switch (error) {
    case ENOENT:
      return absl::NotFoundError(message);
    case EACCES:
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
    case EROFS:
      return absl::InvalidArgumentError(message);
    default:
      return absl::InternalError(message);
  }
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts{};
  if (!file.is_open() || fstat(file.get(), &facts) != 0) return FileError("read", path);
  // A pipe has no size, so the size is only a first guess.
  size_t expected = facts.st_size;
  std::string bytes;
  size_t filled = 0;
  while (std::max(expected, filled) <= max_bytes) {
    if (filled == bytes.size()) bytes.resize(std::max(expected, 2 * filled) + 4096);
    const ssize_t count = read(file.get(), bytes.data() + filled, bytes.size() - filled);
    if (count < 0 && errno != EINTR) return FileError("read", path);
    if (count > 0) filled += count;
    if (count == 0) {
      bytes.resize(filled);
      return bytes;
    }
  }
  return InputError(path, " is larger than the limit of ", max_bytes, " bytes.");
}

absl::Status WriteFile(const std::string& path, absl::string_view bytes) {
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.is_open()) return FileError("write", path);
  while (!bytes.empty()) {
    const ssize_t count = write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return FileError("write", path);
    if (count > 0) bytes.remove_prefix(count);
  }
  // EINVAL: a pipe or a terminal, which has nothing to sync.
  if (fsync(file.get()) != 0 && errno != EINVAL) return FileError("write", path);
  return absl::OkStatus();
}

absl::Status ReplaceFile(const std::string& path, absl::string_view bytes) {
  const std::filesystem::path target(path);
  const std::filesystem::path folder = target.has_parent_path() ? target.parent_path() : ".";
  const std::string draft = folder / absl::StrCat(".", target.filename().string(), ".", getpid());
  absl::Status status = WriteFile(draft, bytes);
  if (status.ok() && rename(draft.c_str(), path.c_str()) != 0) status = FileError("replace", path);
  if (status.ok()) return SyncFolder(folder);
  unlink(draft.c_str());
  return status;
}

absl::Status SyncFolder(const std::string& folder) {
  const FileDescriptor file(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!file.is_open() || fsync(file.get()) != 0) return FileError("sync", folder);
  return absl::OkStatus();
}

absl::Status Print(absl::string_view text) {
  const bool is_written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  return is_written ? absl::OkStatus() : FileError("write to", "standard output");
}

bool PathExists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

}  // namespace tabserve
