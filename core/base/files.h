// Whole files in and out. Errors name the path and the system's reason.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tabserve {

// Refuses a file of more than `max_bytes` without reading it all.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Returns once the bytes are on disk. A crash can leave the file half written, so write it under a
// name that readers ignore, or use ReplaceFile.
absl::Status WriteFile(const std::string& path, absl::string_view bytes);

// Readers see the old content or the new, whenever the process or the machine stops.
absl::Status ReplaceFile(const std::string& path, absl::string_view bytes);

// Writes to standard output. Fails if that does not take it all, as on a full disk.
absl::Status Print(absl::string_view text);

// A dangling symbolic link exists too: it is a broken file, not an absent one.
bool PathExists(const std::string& path);

// Makes the files created in, or renamed into, `folder` survive a crash.
absl::Status SyncFolder(const std::string& folder);

// The error for a system call that just failed, such as "cannot read x.csv: Is a directory". It
// blames the user's input if the path is wrong, and the machine otherwise.
absl::Status FileError(absl::string_view action, absl::string_view path);

// Closes a file descriptor when it goes out of scope.
class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(other.descriptor_) {
    other.descriptor_ = -1;
  }
  ~FileDescriptor();

  bool is_open() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace tabserve
