// The mistakes of a first hour at the command line.
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"

#include "tests/cli/workbench.h"

namespace tabserve::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::string Complaint(const Arguments& arguments) {
  const Outcome outcome = RunTabserve(arguments);
  EXPECT_EQ(outcome.exit_status, 2);
  return outcome.err;
}

TEST(Usage, AMisspeltCommandOrFlagIsNamedWithTheNearestOne) {
  EXPECT_THAT(Complaint({"trian", "a.csv"}), HasSubstr("Did you mean 'train'?"));
  EXPECT_THAT(Complaint({"serve"}), HasSubstr("tabserve-server"));
  EXPECT_THAT(Complaint({"init", "a.csv", "--traget", "y"}), HasSubstr("Did you mean '--target'?"));
}

TEST(Usage, AMissingOrExtraArgumentGetsAnExample) {
  EXPECT_THAT(Complaint({"predict", "m"}),
              AllOf(HasSubstr("DATA is required"), HasSubstr("new.csv")));
  EXPECT_THAT(Complaint({"train", "a.csv", "y"}),
              AllOf(HasSubstr("'y' is one"), HasSubstr("--target")));
}

TEST(Usage, EveryCommandHasAnExample) {
  for (const std::string program : {"tabserve", "tabserve-client"}) {
    const std::string help = Process({ProgramPath(program), "--help"}).Wait().out;
    const std::string listing = help.substr(help.find("Subcommands:\n"));
    int commands = 0;
    for (const absl::string_view line : absl::StrSplit(listing, '\n')) {
      if (line.size() < 3 || line.find_first_not_of(' ') != 2) continue;
      const std::string name(line.substr(2, line.find(' ', 2) - 2));
      EXPECT_THAT(Process({ProgramPath(program), name, "--help"}).Wait().out,
                  HasSubstr("Example:\n  " + program + " " + name));
      ++commands;
    }
    EXPECT_GE(commands, 5);
  }
  EXPECT_EQ(Output({"help", "train"}), Output({"train", "--help"}));
}

TEST_F(Workbench, AModelsBareNameIsAnsweredWithItsFolder) {
  Train(PipelineFor("ridge: {}"));
  const Outcome outcome =
      Process({"env", "-C", folder_.path(), ProgramPath("tabserve"), "versions", "m"}).Wait();
  EXPECT_THAT(outcome.err, HasSubstr("Give the model's folder, models/m"));
}

TEST_F(Workbench, ACanarysShareMayHaveItsSign) {
  for (int version = 1; version <= 2; ++version) Train(PipelineFor("ridge: {}"));
  EXPECT_THAT(Output({"promote", models() + "/m", "2", "--canary", "5%"}), HasSubstr("on 5% of"));
}

}  // namespace
}  // namespace tabserve::testing
