#include "tests/client/served.h"

#include "gtest/gtest.h"

namespace tabserve::testing {

void TrainExample(const std::string& name, const std::string& repository,
                  const std::vector<std::string>& settings) {
  std::vector<std::string> arguments = {"train", SourcePath("examples/" + name + ".yaml"),
                                        "--models", repository};
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  const Outcome outcome = RunTabserve(arguments);
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
}

Outcome RunClient(const Server& server, std::vector<std::string> arguments,
                  const std::string& input) {
  arguments.insert(arguments.begin(),
                   {ProgramPath("tabserve-client"), "--server", server.address()});
  return Process(arguments, input).Wait();
}

}  // namespace tabserve::testing
