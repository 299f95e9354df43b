#include "tabserve/train/search/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <limits>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {

namespace fs = std::filesystem;

absl::StatusOr<std::unique_ptr<Journal>> Journal::Open(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  std::string own_file = folder + "/results-XXXXXX";
  FileDescriptor file(mkostemp(own_file.data(), O_APPEND | O_CLOEXEC));
  if (!file.is_open()) return FileError("write to", folder);
  // The merge may run as another user.
  fs::permissions(own_file, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add,
                  error);

  std::unique_ptr<Journal> journal(new Journal(folder, std::move(file)));
  journal->Reread();
  return journal;
}

void Journal::Reread() {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
    // A file that cannot be read only means that its results are computed again.
    const std::string text = ReadFile(entry.path(), std::numeric_limits<int>::max()).value_or("");
    std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
    lines.pop_back();
    for (const absl::string_view line : lines) ReadLine(line);
  }
}

// A line is: trial, fold, refused rows, the escaped error or nothing, and the scores, between tabs.
void Journal::ReadLine(absl::string_view line) {
  const std::vector<absl::string_view> cells = absl::StrSplit(line, '\t');
  std::pair<size_t, size_t> key;
  FoldResult result;
  std::string error;
  if (cells.size() < 4 || !absl::SimpleAtoi(cells[0], &key.first) ||
      !absl::SimpleAtoi(cells[1], &key.second) ||
      !absl::SimpleAtoi(cells[2], &result.refused_rows) || !absl::CUnescape(cells[3], &error)) {
    return;
  }
  if (!error.empty()) result.status = InputError(error);
  for (size_t i = 4; i < cells.size(); ++i)
    result.scores.push_back(ParseNumber(cells[i]).value_or(kMissingNumber));
  earlier_[key] = std::move(result);
}

const FoldResult* Journal::Find(size_t trial, size_t fold) const {
  const auto found = earlier_.find({trial, fold});
  return found == earlier_.end() ? nullptr : &found->second;
}

absl::Status Journal::Record(size_t trial, size_t fold, const FoldResult& result) const {
  std::string line = absl::StrCat(trial, "\t", fold, "\t", result.refused_rows, "\t",
                                  absl::CEscape(result.status.message()));
  for (const double score : result.scores) absl::StrAppend(&line, "\t", FormatNumber(score));
  line += '\n';
  if (write(file_.get(), line.data(), line.size()) == std::ssize(line)) return absl::OkStatus();
  return FileError("write to", folder_);
}

void Journal::Discard() const {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  // This fails, as it should, while other searches have folders there.
  fs::remove(fs::path(folder_).parent_path(), ignored);
}

}  // namespace tabserve
