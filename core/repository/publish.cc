#include "tabserve/repository/publish.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "absl/cleanup/cleanup.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/repository/writer.h"

namespace tabserve {
namespace {

namespace fs = std::filesystem;

// Like `mkdir -p`, with each new folder on disk before it returns.
absl::Status MakeFolders(const fs::path& folder) {
  if (folder.empty() || PathExists(folder)) return absl::OkStatus();
  RETURN_IF_ERROR(MakeFolders(folder.parent_path()));
  if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
    return FileError("create", folder.string());
  }
  return SyncFolder(folder / "..");
}

}  // namespace

absl::StatusOr<PublishedVersion> PublishVersion(
    const std::string& repository, const std::string& name, absl::string_view artifact_bytes,
    absl::FunctionRef<absl::StatusOr<std::vector<CompanionFile>>(const PublishedVersion&,
                                                                 const LoadedArtifact&)>
        companions) {
  RETURN_IF_ERROR(CheckModelName(name));
  const std::string folder = fs::path(repository) / name;
  RETURN_IF_ERROR(MakeFolders(folder));
  ASSIGN_OR_RETURN(const ModelWriter writer, ModelWriter::Lock(folder));
  const absl::Cleanup tidy = [&] { writer.DiscardDraft().IgnoreError(); };

  ASSIGN_OR_RETURN(const std::vector<VersionNumber> earlier, ListVersions(folder));
  ASSIGN_OR_RETURN(const VersionNumber version, writer.NextVersion());
  const PublishedVersion published{version, ArtifactPath(folder, version), earlier.empty()};

  const fs::path draft = writer.DraftFolder();
  RETURN_IF_ERROR(MakeFolders(draft));
  RETURN_IF_ERROR(WriteFile(draft / kArtifactFile, artifact_bytes));
  ASSIGN_OR_RETURN(const LoadedArtifact loaded, LoadArtifact(draft / kArtifactFile));
  ASSIGN_OR_RETURN(const std::vector<CompanionFile> files, companions(published, loaded));
  for (const CompanionFile& file : files) RETURN_IF_ERROR(WriteFile(draft / file.name, file.bytes));

  // A version that is live only by being alone must stay live once it has company.
  if (earlier.size() == 1 && !PathExists(RoutingPath(folder))) {
    RETURN_IF_ERROR(writer.WriteRouting({.live = earlier.front()}));
  }
  RETURN_IF_ERROR(writer.CommitDraft(version));
  if (published.is_live) RETURN_IF_ERROR(writer.WriteRouting({.live = version}));
  return published;
}

}  // namespace tabserve
