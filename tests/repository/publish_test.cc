#include <filesystem>
#include <numeric>
#include <thread>

#include "tabserve/repository/rollout.h"
#include "tests/repository/faults.h"
#include "tests/repository/toy.h"
#include "tests/support/paths.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
namespace fs = std::filesystem;

// Checks that each of them is whole.
std::vector<VersionNumber> WholeVersions(const std::string& model) {
  if (!fs::exists(model)) return {};
  const std::vector<VersionNumber> versions = ValueOrThrow(ListVersions(model));
  for (const VersionNumber version : versions) {
    EXPECT_OK(LoadArtifact(ArtifactPath(model, version)));
    EXPECT_EQ(Contents(VersionFolder(model, version) + "/metadata.json"), absl::StrCat(version));
  }
  return versions;
}

TEST(Publish, MakesOnlyTheFirstVersionLive) {
  const TempFolder folder;
  const PublishedVersion first = ValueOrThrow(PublishToy(folder / "new/models/"));
  const PublishedVersion second = ValueOrThrow(PublishToy(folder / "new/models/"));
  EXPECT_TRUE(first.is_live);
  EXPECT_FALSE(second.is_live);
  EXPECT_EQ(second.artifact_path, folder / "new/models/toy/2/model.tabserve");
  EXPECT_EQ(ValueOrThrow(ReadRouting(folder / "new/models/toy")), Routing{.live = 1});
}

TEST(Publish, LeavesNothingIfTheArtifactDoesNotLoadBack) {
  const TempFolder folder;
  const auto none = [](const auto&...) { return std::vector<CompanionFile>(); };
  EXPECT_TRUE(FailsWith(PublishVersion(folder.path(), "toy", "junk", none), "not a tabserve"));
  EXPECT_THAT(ValueOrThrow(ListModels(folder.path())), IsEmpty());
  EXPECT_FALSE(fs::exists(folder / "toy/.draft"));
  EXPECT_EQ(ValueOrThrow(PublishToy(folder.path())).version, 1);
}

TEST(Publish, RefusesANameThatIsNotOneFolder) {
  const TempFolder folder;
  const auto none = [](const auto&...) { return std::vector<CompanionFile>(); };
  for (const char* name : {"", "..", "../up", "a/b", ".hidden", "-x", "a b", "é"}) {
    EXPECT_TRUE(FailsWith(PublishVersion(folder / "m", name, "", none), "model's name")) << name;
  }
  EXPECT_TRUE(fs::is_empty(folder.path()));
  EXPECT_OK(CheckModelName(std::string(63, 'a')));
  EXPECT_FALSE(CheckModelName(std::string(64, 'a')).ok());
}

TEST(Publish, NeverReusesANumber) {
  const TempFolder folder;
  for (int i = 0; i < 3; ++i) ASSERT_OK(PublishToy(folder.path()));
  EXPECT_THAT(ValueOrThrow(Prune(folder / "toy", 0)), ElementsAre(2, 3));
  EXPECT_EQ(ValueOrThrow(PublishToy(folder.path())).version, 4);
  fs::remove_all(folder / "toy/4");
  EXPECT_EQ(ValueOrThrow(PublishToy(folder.path())).version, 5);
  fs::copy(folder / "toy/5", folder / "toy/20");
  ASSERT_OK(Prune(folder / "toy", 0));
  EXPECT_EQ(ValueOrThrow(PublishToy(folder.path())).version, 21);
}

TEST(Publish, WritersAtOnceLoseNothingAndReadersNeverFail) {
  const TempFolder folder;
  ASSERT_OK(PublishToy(folder.path()));
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        ASSERT_OK(ReadRouting(folder / "toy"));
        WholeVersions(folder / "toy");
      }
    });
    std::vector<std::jthread> writers;
    for (int i = 0; i < 3; ++i) {
      writers.emplace_back([&] {
        for (int j = 0; j < 3; ++j) {
          const VersionNumber version = ValueOrThrow(PublishToy(folder.path())).version;
          EXPECT_OK(Promote(folder / "toy", {.version = version}));
        }
      });
    }
  }
  std::vector<VersionNumber> all(10);
  std::iota(all.begin(), all.end(), 1);
  EXPECT_EQ(WholeVersions(folder / "toy"), all);
  Routing routing = ValueOrThrow(ReadRouting(folder / "toy"));
  routing.previous.push_back(routing.live);
  EXPECT_THAT(routing.previous, ::testing::UnorderedElementsAreArray(all));
}

class AtAnyMoment : public ::testing::TestWithParam<Fault> {};

TEST_P(AtAnyMoment, TheFirstVersionIsWholeAndLiveOrAbsent) {
  int moment = 0;
  for (;; ++moment) {
    const TempFolder folder;
    if (!Interrupt(GetParam(), moment, [&] { return PublishToy(folder.path()).status(); })) break;
    SCOPED_TRACE(moment);
    const size_t survivors = WholeVersions(folder / "toy").size();
    EXPECT_EQ(ValueOrThrow(ListModels(folder.path())).size(), survivors);

    ASSERT_OK(PublishToy(folder.path()));
    const std::vector<VersionNumber> versions = WholeVersions(folder / "toy");
    ASSERT_EQ(versions.size(), survivors + 1);
    EXPECT_EQ(ValueOrThrow(ReadRouting(folder / "toy")).live, versions.front());
  }
  EXPECT_GT(moment, 15);
}

TEST_P(AtAnyMoment, ARetrainLeavesAWholeVersionLive) {
  int moment = 0;
  for (;; ++moment) {
    const TempFolder folder;
    const std::string model = folder / "toy";
    ASSERT_OK(PublishToy(folder.path()));
    ASSERT_OK(PublishToy(folder.path()));
    const auto retrain = [&] {
      RETURN_IF_ERROR(PublishToy(folder.path()).status());
      RETURN_IF_ERROR(Promote(model, {}).status());
      return Prune(model, 0).status();
    };
    if (!Interrupt(GetParam(), moment, retrain)) break;
    SCOPED_TRACE(moment);
    const Routing routing = ValueOrThrow(ReadRouting(model));
    EXPECT_THAT(routing, ::testing::AnyOf(Routing{1}, Routing{3, {1}}));
    EXPECT_THAT(WholeVersions(model), ::testing::IsSupersetOf(routing.Loaded()));
  }
  EXPECT_GT(moment, 15);
}

INSTANTIATE_TEST_SUITE_P(, AtAnyMoment, ::testing::Values(Fault::kKill, Fault::kFullDisk),
                         [](const auto& info) {
                           return info.param == Fault::kKill ? "Killed" : "DiskFull";
                         });

}  // namespace
}  // namespace tabserve::testing
