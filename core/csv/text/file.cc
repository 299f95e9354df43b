#include "tabserve/csv/text/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "absl/strings/escaping.h"

#include "tabserve/base/status.h"

namespace tabserve::csv {
namespace {

absl::Status Append(const FileDescriptor& file, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return FileError("write", "a temporary copy");
    if (count > 0) bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::Open(const std::string& path, Needs needs) {
  auto input = std::make_unique<InputFile>();
  const FileDescriptor& file = input->file_.emplace(
      path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts{};
  if (!file.is_open() || fstat(file.get(), &facts) != 0) {
    return FileError("read", DisplayName(path));
  }
  if (S_ISREG(facts.st_mode)) {
    input->start_ = lseek(file.get(), 0, SEEK_CUR);
    input->size_ = facts.st_size - input->start_;
  } else if (needs.rewinding) {
    RETURN_IF_ERROR(input->StartCopy());
  }
  if (needs.checksum) input->hasher_.emplace();
  return input;
}

absl::Status InputFile::StartCopy() {
  const char* folder = std::getenv("TMPDIR");
  std::string path = absl::StrCat(folder == nullptr ? "/tmp" : folder, "/tabserve-XXXXXX");
  if (!copy_.emplace(mkostemp(path.data(), O_CLOEXEC)).is_open()) {
    return FileError("copy piped input (set TMPDIR to a writable folder) to", path);
  }
  unlink(path.c_str());
  return absl::OkStatus();
}

absl::StatusOr<size_t> InputFile::Read(std::span<char> bytes) {
  size_t filled = 0;
  while (filled < bytes.size() && !has_ended_) {
    const ssize_t count = read(file_->get(), bytes.data() + filled, bytes.size() - filled);
    if (count < 0 && errno != EINTR) return FileError("read", "it");
    if (count > 0) filled += count;
    has_ended_ = count == 0;
  }
  position_ += filled;
  if (hasher_) hasher_->Add({bytes.data(), filled});
  if (copy_) RETURN_IF_ERROR(Append(*copy_, {bytes.data(), filled}));
  return filled;
}

absl::Status InputFile::Rewind() {
  Sha256Hex();
  if (copy_) file_.emplace(std::move(*copy_));
  copy_.reset();
  position_ = 0;
  has_ended_ = false;
  if (lseek(file_->get(), static_cast<off_t>(start_), SEEK_SET) < 0) return FileError("read", "it");
  return absl::OkStatus();
}

std::string InputFile::Sha256Hex() {
  if (hasher_) digest_ = absl::BytesToHexString(hasher_->Finish());
  hasher_.reset();
  return digest_;
}

}  // namespace tabserve::csv
