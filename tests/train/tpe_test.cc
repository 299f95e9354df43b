#include "tabserve/train/search/tpe.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "tabserve/base/text.h"
#include "tabserve/train/spec/yaml.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

Space SpaceOf(const std::string& yaml) {
  return ValueOrThrow(Space::Parse(ValueOrThrow(ParseYaml(yaml))));
}

TEST(Space, AGridVariesItsLastSortedPathFastest) {
  const Space space = SpaceOf("[{b: [1, 2], a: [x, y]}, {c: 3}]");
  std::vector<std::string> all;
  for (size_t index = 0; index < 5; ++index)
    all.push_back(ParamsText(space.ParamsAt(space.PointAt(index))));
  EXPECT_EQ(space.size(), 5);
  EXPECT_THAT(
      all, ::testing::ElementsAre("a: x, b: 1", "a: x, b: 2", "a: y, b: 1", "a: y, b: 2", "c: 3"));
}

TEST(Space, DistributionsCoverTheirRanges) {
  const Space space = SpaceOf("{a: {loguniform: [0.001, 1000]}, b: {randint: [2, 5]}}");
  Random random(1);
  int below_one = 0;
  std::set<std::string> integers;
  for (int draw = 0; draw < 1000; ++draw) {
    const std::vector<Param> params = space.ParamsAt(space.Draw(random));
    below_one += ParseNumber(params[0].value.text()) < 1 ? 1 : 0;
    integers.insert(params[1].value.text());
  }
  EXPECT_NEAR(below_one, 500, 50);
  EXPECT_THAT(integers, ::testing::ElementsAre("2", "3", "4"));
  EXPECT_TRUE(
      FailsWith(Space::Parse(ValueOrThrow(ParseYaml("{a: {loguniform: [0, 1]}}"))), "above 0"));
}

TEST(Tpe, BeatsRandomSearchAtEqualTrials) {
  const Space space =
      SpaceOf("{a: {uniform: [0, 1]}, b: {uniform: [0, 1]}, c: {uniform: [0, 1]}, d: [p, q, r]}");
  int wins = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Point peak = space.Draw(random);
    const auto merit = [&](const Point& point) {
      const Dimension& choice = space.grids()[0][3];
      double loss = choice.ChoiceAt(point.units[3]) == choice.ChoiceAt(peak.units[3]) ? 0 : 0.05;
      for (size_t i = 0; i < 3; ++i) loss += std::pow(point.units[i] - peak.units[i], 2);
      return -loss;
    };
    std::vector<Observation> observations;
    double best_at_random = -1e9;
    for (uint64_t trial = 0; trial < 50; ++trial) {
      const Point point = ProposePoint(space, observations, Random(random.Next())).value();
      observations.push_back({point, merit(point)});
      best_at_random = std::max(best_at_random, merit(space.Draw(random)));
    }
    wins += std::ranges::max(observations, {}, &Observation::merit).merit > best_at_random ? 1 : 0;
  }
  EXPECT_GE(wins, 16);
}

TEST(Tpe, NeverRepeatsAPoint) {
  const Space space = SpaceOf("{a: [1, 2, 3, 4], b: {randint: [0, 4]}}");
  std::vector<Observation> observations;
  while (const auto point = ProposePoint(space, observations, Random(observations.size()))) {
    observations.push_back({*point, point->units[0]});
    ASSERT_LE(observations.size(), 16);
  }
  EXPECT_EQ(observations.size(), 16);
}

}  // namespace
}  // namespace tabserve::testing
