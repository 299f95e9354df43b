// Every step and model. Each promise in this folder is checked for each one listed.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

namespace tabserve::testing {

enum class Target : uint8_t { kBinary, kMulticlass, kNumber };

// What reaches the step.
enum class Input : uint8_t {
  // Positive numbers, and groups of indicators.
  kNumbers,
  // Numbers and categories.
  kMixed,
  // Categories, and a number with few values.
  kCategories,
  // Numbers, categories, a text and a datetime.
  kRaw,
};

// What the step does with rows that have missing values.
enum class Gaps : uint8_t { kTaken, kRefused, kDropped };

struct Listed {
  // As a spec names it.
  std::string kind;
  // The contents of a YAML map.
  std::string settings;
  // One of its settings, with two values for a search to try.
  std::string searched;
  Input input = Input::kNumbers;
  Gaps gaps = Gaps::kRefused;
  Target target = Target::kBinary;
};

const std::vector<Listed>& Listing();

void PrintTo(const Listed& listed, std::ostream* out);

}  // namespace tabserve::testing
