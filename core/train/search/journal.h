#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

#include "tabserve/base/files.h"
#include "tabserve/train/search/trial.h"

namespace tabserve {

// The results of one search, on disk as they come, so that an interrupted run resumes and shards
// can be merged. Each process appends lines to a file of its own in the search's folder, which
// works on shared volumes too. A line that a kill cut short is ignored.
class Journal {
 public:
  // Creates the folder if need be, and reads what earlier runs left there.
  static absl::StatusOr<std::unique_ptr<Journal>> Open(const std::string& folder);

  // Takes in what other processes have recorded since. Not while a search is running.
  void Reread();

  // What an earlier run recorded, or null.
  const FoldResult* Find(size_t trial, size_t fold) const;
  size_t earlier_results() const { return earlier_.size(); }

  // Threads may call this at once.
  absl::Status Record(size_t trial, size_t fold, const FoldResult& result) const;

  // Deletes the folder, once the search has served its purpose.
  void Discard() const;

 private:
  Journal(std::string folder, FileDescriptor file)
      : folder_(std::move(folder)), file_(std::move(file)) {}
  void ReadLine(absl::string_view line);

  std::string folder_;
  FileDescriptor file_;
  std::map<std::pair<size_t, size_t>, FoldResult> earlier_;
};

}  // namespace tabserve
