// Dependencies point one way. The build only keeps a library to the headers of those that it links,
// so this is what stops a link that points the wrong way.
#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"

#include "tests/support/paths.h"

namespace tabserve::testing {
namespace {

namespace fs = std::filesystem;

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Names = std::vector<std::string>;

struct Library {
  std::string name;
  std::string folder;
  // Libraries that stand above it in the list, and names from kGroups.
  Names uses;
};

const std::vector<Library> kLibraries = {
    {"base", "core/base", {}},
    {"runtime", "core/runtime", {"base", "artifact"}},
    {"repository", "core/repository", {"base", "artifact", "runtime"}},
    {"csv", "core/csv", {"base", "runtime", "tbb"}},
    {"train", "core/train", {"base", "artifact", "runtime", "repository", "csv", "spec", "tbb"}},
    {"report", "core/report", {"base", "artifact", "runtime", "csv", "spec", "train"}},
    {"cli", "core/cli", {"base", "artifact", "runtime", "repository", "csv", "train", "report"}},
    {"server", "server", {"base", "artifact", "runtime", "repository", "api"}},
    {"client", "client/library", {"base", "api"}},
    {"client_command", "client/command", {"base", "runtime", "csv", "api", "client"}},
};

// By the start of a header's path. Any other outside library is open to all.
constexpr std::pair<absl::string_view, absl::string_view> kGroups[] = {
    {"tabserve/v1/artifact", "artifact"},
    {"tabserve/v1/fitted/", "artifact"},
    {"tabserve/v1/spec", "spec"},
    {"tabserve/v1/import", "spec"},
    {"tabserve/v1/prediction", "api"},
    {"grpc", "api"},
    {"tbb/", "tbb"},
    {"oneapi/", "tbb"},
    {"tests/", "tests"},
    {"../", "a relative path"},
};

// The library or group that a header belongs to, or nothing.
absl::string_view OwnerOf(absl::string_view header) {
  for (const auto& [prefix, group] : kGroups) {
    if (absl::StartsWith(header, prefix)) return group;
  }
  return absl::ConsumePrefix(&header, "tabserve/") ? header.substr(0, header.find('/')) : "";
}

Names ForbiddenHeaders(const Library& library, const std::string& source) {
  Names forbidden;
  for (absl::string_view line : absl::StrSplit(source, '\n')) {
    if (!absl::ConsumePrefix(&line, "#include ")) continue;
    const absl::string_view header = line.substr(1, line.find_first_of("\">", 1) - 1);
    const std::string owner(OwnerOf(header));
    if (owner.empty() || owner == library.name || std::ranges::count(library.uses, owner)) continue;
    forbidden.emplace_back(header);
  }
  return forbidden;
}

TEST(Layers, EachLibraryIncludesOnlyWhatItMayUse) {
  for (const Library& library : kLibraries) {
    size_t files = 0;
    for (const fs::path& path : fs::recursive_directory_iterator(SourcePath(library.folder))) {
      if (path.extension() != ".h" && path.extension() != ".cc") continue;
      ++files;
      EXPECT_THAT(ForbiddenHeaders(library, Contents(path)), IsEmpty()) << path;
    }
    EXPECT_GT(files, 0) << library.folder;
  }
}

TEST(Layers, NoLibraryMayUseOneBelowIt) {
  std::set<std::string> above = {"artifact", "spec", "api", "tbb"};
  for (const Library& library : kLibraries) {
    for (const std::string& used : library.uses) EXPECT_THAT(above, Contains(used)) << library.name;
    above.insert(library.name);
  }
}

TEST(Layers, EveryFolderOfTheCoreIsListed) {
  for (const auto& entry : fs::directory_iterator(SourcePath("core"))) {
    const std::string folder = "core" / entry.path().filename();
    if (!entry.is_directory()) continue;
    EXPECT_EQ(std::ranges::count(kLibraries, folder, &Library::folder), 1) << folder;
  }
}

TEST(Layers, TheArtifactDoesNotDependOnTheSpec) {
  Names protos = {SourcePath("proto/tabserve/v1/artifact.proto")};
  for (const fs::path& path : fs::directory_iterator(SourcePath("proto/tabserve/v1/fitted"))) {
    protos.push_back(path);
  }
  for (const std::string& path : protos) {
    EXPECT_FALSE(absl::StrContains(Contents(path), "import \"tabserve/v1/spec")) << path;
  }
}

TEST(Layers, AServerThatReachesForALearnerIsCaught) {
  EXPECT_THAT(ForbiddenHeaders(*std::ranges::find(kLibraries, "server", &Library::name),
                               "#include <vector>\n"
                               "#include \"tabserve/runtime/predictor.h\"\n"
                               "#include \"tabserve/train/learners.h\"  // Why.\n"
                               "#include <tabserve/v1/spec.pb.h>\n"),
              ElementsAre("tabserve/train/learners.h", "tabserve/v1/spec.pb.h"));
}

}  // namespace
}  // namespace tabserve::testing
