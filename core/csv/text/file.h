#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"

#include "tabserve/base/files.h"
#include "tabserve/base/hasher.h"

namespace tabserve::csv {

// The bytes of a file, a pipe or, for "-", standard input.
class InputFile {
 public:
  struct Needs {
    bool checksum = false;
    // A pipe is then copied to a temporary file as it is read.
    bool rewinding = false;
  };

  static absl::StatusOr<std::unique_ptr<InputFile>> Open(const std::string& path, Needs needs);

  // Fills `bytes` unless the file ends first, and returns the count.
  absl::StatusOr<size_t> Read(std::span<char> bytes);
  // These two are for a file that has been read to its end.
  absl::Status Rewind();
  std::string Sha256Hex();

  // The share of the file that has been read; 0 for a pipe.
  double progress() const { return size_ == 0 ? 0 : static_cast<double>(position_) / size_; }

 private:
  absl::Status StartCopy();

  std::optional<FileDescriptor> file_;
  std::optional<FileDescriptor> copy_;
  std::optional<Hasher> hasher_;
  std::string digest_;
  // Standard input may be a file that the caller has read part of.
  size_t start_ = 0;
  size_t size_ = 0;
  size_t position_ = 0;
  bool has_ended_ = false;
};

// What messages call the file.
inline std::string DisplayName(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace tabserve::csv
