#include "tabserve/repository/routing.h"

#include <filesystem>

#include "tests/support/paths.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::testing::ElementsAre;

TEST(Routing, ReadsBackWhatItWrites) {
  for (const Routing& routing : {Routing{1}, Routing{7, {1, 3}, {{8, 0.1}}, 9}}) {
    EXPECT_EQ(ValueOrThrow(ParseRouting(FormatRouting(routing))), routing);
  }
}

TEST(Routing, ReadsAHandWrittenFile) {
  EXPECT_EQ(ValueOrThrow(ParseRouting("# Trying 3.\nlive: 2\nprevious:\n  - 1\ncanary:\n  version: "
                                      "3\n  percent: 5\nshadow:\n")),
            (Routing{2, {1}, {{3, 5}}}));
}

TEST(Routing, RefusesAFaultyFileAndSaysWhy) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "expected the keys"},
      {"previous: [1]", "'live' is missing"},
      {"live:", "version number"},
      {"live: 0", "version number"},
      {"live: 010", "'010'"},
      {"live: 99999999999999999999", "version number"},
      {"live: [1]", "version number"},
      {"live: 1\nlive: 2", "line 2: 'live' is given twice"},
      {"live: 1\nshadw: 2", "line 2: unknown key 'shadw'. Did you mean 'shadow'?"},
      {"live: 1\nprevious: 2", "is a list"},
      {"live: 1\ncanary: 2", "expected the keys"},
      {"live: 1\ncanary: {version: 2}", "'percent' is missing"},
      {"live: 1\ncanary: {version: 2, percent: 101}", "from 0 to 100"},
      {"live: 1\ncanary: {version: 2, percent: .nan}", "from 0 to 100"},
      {"live: 1\ncanary: {version: 1, percent: 5}", "cannot be the canary"},
      {"live: 1\nshadow: 1", "cannot be the shadow"},
      {"live: [1", "line "},
      {"live: " + std::string(50'000, '['), "line "},
  };
  for (const auto& [yaml, reason] : cases) {
    EXPECT_TRUE(FailsWith(ParseRouting(yaml), reason)) << yaml.substr(0, 50);
  }
}

TEST(Routing, WithNoFileASoleVersionIsLiveAndSeveralAreRefused) {
  const TempFolder model;
  EXPECT_TRUE(FailsWith(ReadRouting(model.path()), "no versions"));
  model.Write("4/model.tabserve", "");
  EXPECT_EQ(ValueOrThrow(ReadRouting(model.path())), Routing{4});
  model.Write("5/model.tabserve", "");
  EXPECT_TRUE(FailsWith(ReadRouting(model.path()), "2 versions", "tabserve promote"));
}

TEST(Layout, FollowsLinksAndIgnoresOtherNames) {
  const TempFolder folder;
  for (const char* name : {"..data/b/1/x", "a/10/x", "a/9/x", "a/09/x", "a/0/x", "a/.draft/x",
                           "a/3.bak/x", "a/7", "notes/x", "lost+found/1/x"}) {
    folder.Write(name, "");
  }
  std::filesystem::create_symlink("..data/b", folder / "b");
  EXPECT_THAT(ValueOrThrow(ListModels(folder.path())), ElementsAre("a", "b"));
  EXPECT_THAT(ValueOrThrow(ListVersions(folder / "a")), ElementsAre(9, 10));
}

TEST(Layout, ResolvesAFileAVersionOrAModel) {
  const TempFolder folder;
  const std::string first = folder.Write("churn/1/model.tabserve", "");
  const std::string second = folder.Write("churn/2/model.tabserve", "");
  folder.Write("churn/routing.yaml", "live: 2");
  EXPECT_EQ(ValueOrThrow(ResolveArtifactPath(first)), first);
  EXPECT_EQ(ValueOrThrow(ResolveArtifactPath(folder / "churn/1")), first);
  EXPECT_EQ(ValueOrThrow(ResolveArtifactPath(folder / "churn/")), second);
  EXPECT_TRUE(FailsWith(ResolveArtifactPath(folder.path()), "one of the models", "'churn'"));
}

}  // namespace
}  // namespace tabserve::testing
