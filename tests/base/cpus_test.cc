#include "tabserve/base/cpus.h"

#include "gtest/gtest.h"

#include "tests/support/paths.h"

namespace tabserve::testing {
namespace {

TEST(UsableCpus, FollowsTheQuotaOfEitherCgroupVersion) {
  const TempFolder none, unlimited, v2, v1;
  unlimited.Write("cpu.max", "max 100000\n");
  v2.Write("cpu.max", "50000 100000\n");
  v1.Write("cpu/cpu.cfs_quota_us", "100000\n");
  v1.Write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(UsableCpus(unlimited.path()), UsableCpus(none.path()));
  EXPECT_EQ(UsableCpus(v2.path()), 1);
  EXPECT_EQ(UsableCpus(v1.path()), 1);
}

}  // namespace
}  // namespace tabserve::testing
