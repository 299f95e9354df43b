#include "tabserve/train/search/tpe.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <string>
#include <vector>

namespace tabserve {
namespace {

constexpr size_t kRandomStarts = 10;
constexpr size_t kMostGood = 25;
constexpr int kProposals = 24;

// An equal mixture of a kernel around each point and the uniform prior.
class Density {
 public:
  Density(const Space& space, std::span<const Observation> observations, size_t all_observations)
      : space_(space), observations_(observations), seen_(static_cast<double>(all_observations)) {}

  Point Draw(Random& random) const {
    const size_t component = random.Below(observations_.size() + 1);
    if (component == observations_.size()) return space_.Draw(random);
    Point point = observations_[component].point;
    const Grid& grid = space_.grids()[point.grid];
    for (size_t i = 0; i < grid.size(); ++i) {
      double& unit = point.units[i];
      if (grid[i].kind == Dimension::kChoices) {
        if (random.Uniform() < SwitchChance()) unit = random.Uniform();
        continue;
      }
      const double centre = unit;
      do {
        unit = centre + Bandwidth(grid) * random.Normal();
      } while (unit < 0 || unit >= 1);
    }
    return point;
  }

  double At(const Point& point) const {
    double sum = 1.0 / static_cast<double>(space_.grids().size());
    for (const Observation& observation : observations_) {
      if (observation.point.grid == point.grid) sum += Kernel(observation.point, point);
    }
    return sum / static_cast<double>(observations_.size() + 1);
  }

 private:
  // Scott's rule, so that the search narrows as evidence grows.
  double Bandwidth(const Grid& grid) const {
    return 0.25 * std::pow(seen_, -1 / (static_cast<double>(grid.size()) + 4));
  }
  double SwitchChance() const { return 1 / (static_cast<double>(observations_.size()) / 2 + 2); }

  double Kernel(const Point& centre, const Point& point) const {
    const Grid& grid = space_.grids()[point.grid];
    const double spread = Bandwidth(grid) * std::numbers::sqrt2;
    double product = 1;
    for (size_t i = 0; i < grid.size(); ++i) {
      const double from = centre.units[i];
      if (grid[i].kind == Dimension::kChoices) {
        const bool stays = grid[i].ChoiceAt(from) == grid[i].ChoiceAt(point.units[i]);
        product *= SwitchChance() +
                   (stays ? (1 - SwitchChance()) * static_cast<double>(grid[i].choices.size()) : 0);
      } else {
        const double inside = (std::erf((1 - from) / spread) + std::erf(from / spread)) / 2;
        product *= std::exp(-std::pow((point.units[i] - from) / spread, 2)) *
                   std::numbers::inv_sqrtpi / (spread * inside);
      }
    }
    return product;
  }

  const Space& space_;
  std::span<const Observation> observations_;
  double seen_;
};

}  // namespace

std::optional<Point> ProposePoint(const Space& space, std::span<const Observation> observations,
                                  Random random) {
  std::set<std::string> tried;
  for (const Observation& observation : observations)
    tried.insert(ParamsText(space.ParamsAt(observation.point)));
  const auto is_new = [&](const Point& point) {
    return !tried.contains(ParamsText(space.ParamsAt(point)));
  };

  if (observations.size() >= kRandomStarts) {
    std::vector<Observation> ranked(observations.begin(), observations.end());
    std::ranges::stable_sort(ranked, std::greater(), &Observation::merit);
    const size_t good_count = std::min((ranked.size() + 9) / 10, kMostGood);
    const Density good(space, std::span(ranked).first(good_count), ranked.size());
    const Density rest(space, std::span(ranked).subspan(good_count), ranked.size());
    std::optional<Point> best;
    double best_ratio = 0;
    for (int proposal = 0; proposal < kProposals; ++proposal) {
      Point point = good.Draw(random);
      const double ratio = good.At(point) / rest.At(point);
      if (ratio <= best_ratio || !is_new(point)) continue;
      best = std::move(point);
      best_ratio = ratio;
    }
    if (best) return best;
  }
  for (size_t attempt = 0; attempt < 100 + 20 * observations.size(); ++attempt) {
    if (Point point = space.Draw(random); is_new(point)) return point;
  }
  return std::nullopt;
}

}  // namespace tabserve
