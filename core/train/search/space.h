#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/base/random.h"
#include "tabserve/v1/spec/options.pb.h"

namespace tabserve {

// One setting of one candidate.
struct Param {
  std::string path;
  spec::Node value;
};

// The values that one path may take, spread over [0, 1).
struct Dimension {
  enum Kind : uint8_t { kChoices, kUniform, kLogUniform, kRandInt };

  std::string path;
  Kind kind = kChoices;
  std::vector<spec::Node> choices;
  double low = 0;
  double high = 0;

  size_t ChoiceAt(double unit) const;
  double UnitOfChoice(size_t choice) const;
  spec::Node ValueAt(double unit) const;
};

// Sorted by path, so that a step is swapped before its settings are set.
using Grid = std::vector<Dimension>;

struct Point {
  size_t grid = 0;
  // One for each of the grid's dimensions.
  std::vector<double> units;
};

// What a search chooses among.
class Space {
 public:
  // A grid or a list of grids, as spec::Search describes.
  static absl::StatusOr<Space> Parse(const spec::Node& node);

  const std::vector<Grid>& grids() const { return grids_; }
  // Infinite if any dimension is a distribution.
  double size() const;
  // For a finite space, in scikit-learn's order: the last path varies fastest.
  Point PointAt(size_t index) const;
  // A grid at random, and then a point in it.
  Point Draw(Random& random) const;

  std::vector<Param> ParamsAt(const Point& point) const;

 private:
  std::vector<Grid> grids_;
};

// "model__C: 0.1, model__class_weight: balanced"
std::string ParamsText(const std::vector<Param>& params);

}  // namespace tabserve
