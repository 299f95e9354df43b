#pragma once

#include <string>

namespace tabserve::testing {

// A path in the checkout, such as "examples/penguins.csv".
std::string SourcePath(const std::string& relative);

// A built program, such as "tabserve-server".
std::string ProgramPath(const std::string& name);

// A real table. These are kept beside the checkout, in ../shared/data, and may be absent.
std::string SharedData(const std::string& name);
bool HasSharedData();

std::string Contents(const std::string& path);

// A new folder that is removed, with all in it, when this goes out of scope.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  // Writes a file, creating the folders in `name`, and returns its path.
  std::string Write(const std::string& name, const std::string& contents) const;

 private:
  std::string path_;
};

}  // namespace tabserve::testing

#define SKIP_WITHOUT_SHARED_DATA() \
  if (!::tabserve::testing::HasSharedData()) GTEST_SKIP() << "../shared/data is absent"
