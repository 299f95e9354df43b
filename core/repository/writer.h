#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"

#include "tabserve/base/files.h"
#include "tabserve/repository/routing.h"

namespace tabserve {

// The sole right to change a model's folder, among threads and processes, for as long as this
// lives. Readers need no lock, since each change takes effect by one rename.
class ModelWriter {
 public:
  // Waits for other writers, then clears away what a killed one left.
  static absl::StatusOr<ModelWriter> Lock(const std::string& model_folder);

  const std::string& folder() const { return folder_; }

  absl::Status WriteRouting(const Routing& routing) const;

  // One more than any version that the model has ever had.
  absl::StatusOr<VersionNumber> NextVersion() const;

  // A folder that readers ignore, for a version on its way in or out.
  std::string DraftFolder() const;
  // Turns the draft folder, whose files must be on disk already, into a version.
  absl::Status CommitDraft(VersionNumber version) const;
  absl::Status DiscardDraft() const;

  absl::Status RemoveVersion(VersionNumber version) const;

 private:
  ModelWriter(std::string folder, FileDescriptor lock)
      : folder_(std::move(folder)), lock_(std::move(lock)) {}

  absl::Status RecordLastVersion(VersionNumber version) const;

  std::string folder_;
  FileDescriptor lock_;
};

}  // namespace tabserve
