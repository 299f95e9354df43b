#include "tabserve/repository/writer.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "absl/strings/ascii.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"

namespace tabserve {
namespace {

constexpr char kLockFile[] = "/.lock";
// The highest number given out, which outlives the version that had it.
constexpr char kLastVersionFile[] = "/.last_version";
constexpr char kDraftFolder[] = "/.draft";

absl::Status Rename(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) return FileError("rename", from);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ModelWriter> ModelWriter::Lock(const std::string& model_folder) {
  // A file and not the folder itself: NFS locks only what is open for writing.
  FileDescriptor lock(open((model_folder + kLockFile).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock.is_open()) return FileError("write in", model_folder);
  while (flock(lock.get(), LOCK_EX) != 0) {
    if (errno != EINTR) return FileError("lock", model_folder);
  }
  ModelWriter writer(model_folder, std::move(lock));
  RETURN_IF_ERROR(writer.DiscardDraft());
  return writer;
}

absl::Status ModelWriter::WriteRouting(const Routing& routing) const {
  return ReplaceFile(RoutingPath(folder_), FormatRouting(routing));
}

absl::StatusOr<VersionNumber> ModelWriter::NextVersion() const {
  ASSIGN_OR_RETURN(const std::vector<VersionNumber> versions, ListVersions(folder_));
  VersionNumber last = versions.empty() ? 0 : versions.back();
  if (const std::string path = folder_ + kLastVersionFile; PathExists(path)) {
    ASSIGN_OR_RETURN(const std::string text, ReadFile(path, 64));
    const std::optional<VersionNumber> recorded = ParseVersion(absl::StripAsciiWhitespace(text));
    if (!recorded) {
      return InputError(path,
                        " is damaged. Write in it the model's highest version number so far.");
    }
    last = std::max(last, *recorded);
  }
  return last + 1;
}

absl::Status ModelWriter::RecordLastVersion(VersionNumber version) const {
  return ReplaceFile(folder_ + kLastVersionFile, absl::StrCat(version, "\n"));
}

std::string ModelWriter::DraftFolder() const { return folder_ + kDraftFolder; }

absl::Status ModelWriter::CommitDraft(VersionNumber version) const {
  RETURN_IF_ERROR(SyncFolder(DraftFolder()));
  RETURN_IF_ERROR(RecordLastVersion(version));
  RETURN_IF_ERROR(Rename(DraftFolder(), VersionFolder(folder_, version)));
  return SyncFolder(folder_);
}

absl::Status ModelWriter::DiscardDraft() const {
  std::error_code error;
  std::filesystem::remove_all(DraftFolder(), error);
  if (!error) return absl::OkStatus();
  errno = error.value();
  return FileError("remove", DraftFolder());
}

absl::Status ModelWriter::RemoveVersion(VersionNumber version) const {
  // A version that was copied in by hand is not on record yet.
  ASSIGN_OR_RETURN(const VersionNumber next, NextVersion());
  if (version == next - 1) RETURN_IF_ERROR(RecordLastVersion(version));
  RETURN_IF_ERROR(Rename(VersionFolder(folder_, version), DraftFolder()));
  RETURN_IF_ERROR(SyncFolder(folder_));
  return DiscardDraft();
}

}  // namespace tabserve
