// Learns which values a column has, for the steps that treat it as categories.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tabserve/train/learner/fit.h"
#include "tabserve/train/steps/statistics.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {
namespace spec {
class CategoryLists;
}

// The step that turns these number, text or category fields into categories of the values that
// the rows have, sorted. The spellings of a text merge into its commonest one.
fitted::Categorize LearnCategories(const Dataset& data, std::span<const int> fields);

// The codes that occur in a category field, ordered by their values.
std::vector<Code> SortedSeenCodes(const Field& field, const CodeCounts& counts);

// The position of the value that the user wrote as `text` in a category field, or kUnknownCode.
Code FindWrittenValue(const Field& field, absl::string_view text);

// For each field, the values that an encoder's settings name for it; none where they are learned.
using ListedValues = std::vector<std::vector<std::string>>;

absl::StatusOr<ListedValues> ListedValuesOf(const spec::CategoryLists& lists, const Schema& input);

// Tells the contract of the listed values.
void DeclareValues(const ListedValues& listed, const Schema& input, PreviewContext& context);

// The first half of every encoder.
struct Categorized {
  // Empty if the fields were as they should be already.
  std::vector<FittedMessage> steps;
  // Each field is a category of exactly its listed or its seen values. Indicators are untouched.
  Dataset data;
};

// `listed` may be empty if no field has a list. Warns of numbers that make poor categories.
absl::StatusOr<Categorized> CategorizeForEncoder(const Dataset& data, const ListedValues& listed,
                                                 const FitContext& context);

// For an encoder that refuses unknown values, when a training row has one in this field.
absl::Status UnlistedValueError(const Dataset& before, const Dataset& categorized, size_t field);

}  // namespace tabserve
