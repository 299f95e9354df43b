// Artifacts that earlier builds wrote must keep loading, and keep their answers. When one of these
// tests fails, mend the code: the files in format_1/ stand for models that users have in service.
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/v1/artifact.pb.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

namespace fs = std::filesystem;

std::string StoredPath(const std::string& file) {
  return SourcePath("tests/stored/format_1/" + file);
}

std::set<std::string> StoredNames() {
  std::set<std::string> names;
  for (const fs::path& path : fs::directory_iterator(StoredPath(""))) {
    // Either file names a case, so that losing the other one fails it.
    if (path.filename() != "rows.csv") names.insert(path.stem());
  }
  return names;
}

void AddKinds(const fitted::Step& step, std::set<int>& kinds) {
  kinds.insert(step.kind_case());
  for (const auto& branch : step.column_transformer().branches()) {
    for (const fitted::Step& inner : branch.steps()) AddKinds(inner, kinds);
  }
}

class Stored : public ::testing::TestWithParam<std::string> {};

TEST_P(Stored, LoadsAndAnswersAsWhenItWasWritten) {
  const Outcome outcome =
      RunTabserve({"predict", StoredPath(GetParam() + ".tabserve"), StoredPath("rows.csv")});
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, Contents(StoredPath(GetParam() + ".csv")));
}

TEST_P(Stored, CanBeInspected) {
  const Outcome outcome = RunTabserve({"inspect", StoredPath(GetParam() + ".tabserve")});
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ::testing::HasSubstr(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Format1, Stored, ::testing::ValuesIn(StoredNames()),
                         [](const auto& test) { return test.param; });

TEST(StoredArtifacts, HoldEveryKindOfStep) {
  std::set<int> kinds;
  for (const std::string& name : StoredNames()) {
    const LoadedArtifact artifact = ValueOrThrow(LoadArtifact(StoredPath(name + ".tabserve")));
    for (const fitted::Step& step : artifact.contents->pipeline().steps()) AddKinds(step, kinds);
    AddKinds(artifact.contents->pipeline().model(), kinds);
  }
  const auto& all = *fitted::Step::descriptor()->FindOneofByName("kind");
  for (int i = 0; i < all.field_count(); ++i) {
    EXPECT_TRUE(kinds.contains(all.field(i)->number()))
        << "No stored artifact has a " << all.field(i)->name()
        << ". Add a case to tests/stored/add.py, and run it.";
  }
}

}  // namespace
}  // namespace tabserve::testing
