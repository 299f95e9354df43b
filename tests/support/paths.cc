#include "tests/support/paths.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace tabserve::testing {

std::string SourcePath(const std::string& relative) { return TABSERVE_SOURCE_DIR "/" + relative; }

std::string ProgramPath(const std::string& name) { return TABSERVE_BINARY_DIR "/bin/" + name; }

std::string SharedData(const std::string& name) { return SourcePath("../shared/data/" + name); }

bool HasSharedData() { return std::filesystem::exists(SharedData("")); }

std::string Contents(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

TempFolder::TempFolder() : path_(std::filesystem::temp_directory_path() / "tabserve-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::Write(const std::string& name, const std::string& contents) const {
  const std::filesystem::path path = *this / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

}  // namespace tabserve::testing
