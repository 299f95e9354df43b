#include "tests/battery/subject.h"
#include "tests/support/server.h"

namespace tabserve::testing {
namespace {

// Numbers print so that they read back exactly, so equal text means equal bits.
TEST_P(Every, AnswersTheSameServedAsOffline) {
  const std::string version = subject_.Train(subject_.TrainingRows());
  const Sheet later = subject_.LaterRows();
  const Server server(folder_ / "models");
  const Outcome served = Process({ProgramPath("tabserve-client"), "--server", server.address(),
                                  "predict", Subject::NameOf(GetParam()), subject_.Save(later)})
                             .Wait();
  ASSERT_EQ(served.exit_status, 0) << served.err;
  EXPECT_EQ(FromCsv(served.out).at("prediction").size(), later.at("y").size());
  EXPECT_EQ(served.out, subject_.Predict(version, later).out);
}

}  // namespace
}  // namespace tabserve::testing
