// The crown of a tree is its top, where so many rows pass each split that it is cheaper to try the
// split on all rows with vector instructions than to take each row there. A small tree is all
// crown.
//
// Every row carries a one-byte label, which starts as 1. A step relabels the rows that have its
// split's label and pass its test; those that fail keep theirs. After the last step, a row's label
// tells where it leaves the crown.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tabserve/runtime/trees/layout.h"
#include "tabserve/runtime/trees/ranks.h"

namespace tabserve::trees {

// Steps read lanes: one byte for each row of a strip.
inline constexpr size_t kStripRows = 256;

// Holds a number's rank among the crowns' thresholds, less `first_rank`, cut to fit, less 128.
struct NumberLane {
  static constexpr int kThresholds = 255;
  uint32_t offset;
  int first_rank;
  bool missing_passes;
};

// Holds a code's place less `first_place`, or a negative byte if that is not below kPlaces.
struct CodeLane {
  static constexpr uint32_t kPlaces = 16;
  uint32_t offset;
  int field;
  uint32_t first_place;
};

struct RankedField {
  int field;
  RankTable ranks;
  std::vector<NumberLane> lanes;
};

// Take `bias` from the row's byte. If the result is not negative, its low four bits pick an entry
// of `labels`, and a row that has this label gets `new_label`. No row has the label 0.
struct Step {
  std::array<uint8_t, CodeLane::kPlaces> labels;
  uint32_t lane_offset;
  int8_t bias;
  uint8_t new_label;
};

struct Crown {
  uint32_t first_step;
  uint32_t end_step;
  // Where label 0 would be among the exits.
  uint32_t first_exit;
  // Whether every exit is a leaf.
  bool is_whole;
};

struct Crowns {
  // One for each tree of the layout.
  std::vector<Crown> trees;
  std::vector<Step> steps;
  std::vector<uint32_t> exit_nodes;
  // The values of the exits that are leaves with one value.
  std::vector<double> exit_values;

  std::vector<RankedField> ranked_fields;
  std::vector<CodeLane> code_lanes;
  // The size of all lanes of a strip.
  size_t strip_bytes = 0;
};

Crowns FindCrowns(const Layout& layout);

}  // namespace tabserve::trees
