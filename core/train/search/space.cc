#include "tabserve/train/search/space.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/spec/scalars.h"
#include "tabserve/train/spec/yaml.h"

namespace tabserve {
namespace {

using spec::Node;

absl::Status ParseDistribution(const Node& node, Dimension& dimension) {
  const absl::Status wrong =
      WrongValue(node, dimension.path,
                 "a list of values, or one of uniform, loguniform and randint with [low, high]");
  if (node.entries_size() != 1 || node.entries(0).value().items_size() != 2) return wrong;
  const std::string& name = node.entries(0).key();
  const std::optional<double> low = ParseNumber(node.entries(0).value().items(0).text());
  const std::optional<double> high = ParseNumber(node.entries(0).value().items(1).text());
  if (!low || !high || (name != "uniform" && name != "loguniform" && name != "randint"))
    return wrong;
  dimension.kind = name == "uniform"   ? Dimension::kUniform
                   : name == "randint" ? Dimension::kRandInt
                                       : Dimension::kLogUniform;
  dimension.low = *low;
  dimension.high = *high;
  if (*low >= *high) return WrongValue(node, dimension.path, "a low end below its high end");
  if (dimension.kind == Dimension::kLogUniform && *low <= 0)
    return WrongValue(node, dimension.path, "ends above 0");
  if (dimension.kind == Dimension::kRandInt &&
      (*low != std::trunc(*low) || *high != std::trunc(*high))) {
    return WrongValue(node, dimension.path, "ends that are whole numbers");
  }
  return absl::OkStatus();
}

absl::StatusOr<Grid> ParseGrid(const Node& node) {
  if (node.shape() != Node::MAP)
    return WrongValue(node, "space", "a map from path to values, or a list of such maps");
  Grid grid;
  for (const Node::Entry& entry : node.entries()) {
    const Node& values = entry.value();
    Dimension& dimension = grid.emplace_back(Dimension{.path = entry.key()});
    if (values.shape() == Node::MAP) {
      RETURN_IF_ERROR(ParseDistribution(values, dimension));
    } else if (values.shape() != Node::LIST) {
      dimension.choices = {values};
    } else if (values.items().empty()) {
      return WrongValue(values, entry.key(), "at least one value");
    } else {
      dimension.choices.assign(values.items().begin(), values.items().end());
    }
  }
  std::ranges::sort(grid, {}, &Dimension::path);
  return grid;
}

double SizeOf(const Grid& grid) {
  double size = 1;
  for (const Dimension& dimension : grid) {
    if (dimension.kind != Dimension::kChoices) return std::numeric_limits<double>::infinity();
    size *= static_cast<double>(dimension.choices.size());
  }
  return size;
}

}  // namespace

size_t Dimension::ChoiceAt(double unit) const {
  return std::min(static_cast<size_t>(unit * static_cast<double>(choices.size())),
                  choices.size() - 1);
}

double Dimension::UnitOfChoice(size_t choice) const {
  return (static_cast<double>(choice) + 0.5) / static_cast<double>(choices.size());
}

Node Dimension::ValueAt(double unit) const {
  if (kind == kChoices) return choices[ChoiceAt(unit)];
  if (kind == kRandInt)
    return PlainNode(FormatNumber(std::min(std::floor(std::lerp(low, high, unit)), high - 1)));
  const double value = kind == kUniform ? std::lerp(low, high, unit)
                                        : std::exp(std::lerp(std::log(low), std::log(high), unit));
  // Six digits are easy to copy into a spec, and the point keeps a share from reading as a count.
  const double rounded =
      std::clamp(ParseNumber(absl::StrFormat("%.6g", value)).value_or(value), low, high);
  const std::string text = FormatNumber(rounded);
  return PlainNode(text.find_first_of(".e") == std::string::npos ? text + ".0" : text);
}

absl::StatusOr<Space> Space::Parse(const Node& node) {
  Space space;
  for (const Node& item : node.items()) {
    ASSIGN_OR_RETURN(space.grids_.emplace_back(), ParseGrid(item));
  }
  if (space.grids_.empty()) {
    ASSIGN_OR_RETURN(space.grids_.emplace_back(), ParseGrid(node));
  }
  return space;
}

double Space::size() const {
  double size = 0;
  for (const Grid& grid : grids_) size += SizeOf(grid);
  return size;
}

Point Space::PointAt(size_t index) const {
  Point point;
  while (static_cast<double>(index) >= SizeOf(grids_[point.grid]))
    index -= static_cast<size_t>(SizeOf(grids_[point.grid++]));
  const Grid& grid = grids_[point.grid];
  point.units.resize(grid.size());
  for (size_t i = grid.size(); i-- > 0; index /= grid[i].choices.size()) {
    point.units[i] = grid[i].UnitOfChoice(index % grid[i].choices.size());
  }
  return point;
}

Point Space::Draw(Random& random) const {
  Point point{.grid = random.Below(grids_.size())};
  for (size_t i = 0; i < grids_[point.grid].size(); ++i) point.units.push_back(random.Uniform());
  return point;
}

std::vector<Param> Space::ParamsAt(const Point& point) const {
  std::vector<Param> params;
  for (const Dimension& dimension : grids_[point.grid]) {
    params.push_back({dimension.path, dimension.ValueAt(point.units[params.size()])});
  }
  return params;
}

std::string ParamsText(const std::vector<Param>& params) {
  return absl::StrJoin(params, ", ", [](std::string* out, const Param& param) {
    absl::StrAppend(out, param.path, ": ", NodeText(param.value));
  });
}

}  // namespace tabserve
