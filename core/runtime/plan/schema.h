// What the columns between two steps are, without their values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/cells.h"

namespace tabserve {

enum class FieldKind : uint8_t {
  kNumber,    // Cells are doubles.
  kCategory,  // Cells are Codes into `values`.
  kText,      // Cells are absl::string_views.
  kDatetime,  // Cells are doubles.
  // A group of 0/1 features, one for each of `values`, of which at most one is 1. Cells are Codes:
  // the position of that one, or kNoIndicator. Never missing.
  kIndicators,
};

FieldKind FieldKindOf(ColumnType type);
// "number", "category", "text", "datetime" or "one-hot".
absl::string_view FieldKindName(FieldKind kind);
size_t CellBytes(FieldKind kind);

// Mirrors fitted::Categories::Kind.
enum class CategoryKind : uint8_t { kTexts, kNumbers, kBooleans };

// Where a plan keeps a field's cells while it runs.
using Slot = int32_t;

// One column between steps. Cheap to copy.
struct Field {
  std::string name;
  FieldKind kind = FieldKind::kNumber;
  Slot slot = -1;

  // kCategory: the text of each code. kIndicators: each feature is named `name`_`value`.
  std::shared_ptr<const std::vector<std::string>> values;
  CategoryKind category_kind = CategoryKind::kTexts;
  // kNumber: the cells stand for categories, so values between them mean nothing.
  bool encodes_category = false;

  // The input or derived column that callers know this field as. Unlike `name`, it gets no
  // prefixes. Unknown values are counted, and refusals reported, under it.
  std::string column;
  // The contract's columns that the field is computed from, ascending.
  std::vector<int> inputs;
  // Those of `inputs` whose nulls are still missing here. An imputer empties it.
  std::vector<int> nulls_from;
  // Whether a cell can be missing although no input was null, as after a division by zero.
  bool has_own_gaps = false;

  bool may_be_missing() const { return has_own_gaps || !nulls_from.empty(); }
  void MarkComplete() {
    nulls_from.clear();
    has_own_gaps = false;
  }
  // How many features the field stands for: one, unless it is a group of indicators.
  size_t width() const { return kind == FieldKind::kIndicators ? values->size() : 1; }
};

// A step's features are its fields in order, each group of indicators counting for its width.
using Schema = std::vector<Field>;

size_t FeatureCount(const Schema& schema);
std::vector<std::string> FeatureNames(const Schema& schema);
std::vector<std::string> FieldNames(const Schema& schema);

// A field of that name and kind, computed from `sources` and missing wherever one of them is.
Field DerivedField(std::string name, FieldKind kind, std::span<const Field> sources);

// No step may make more features than this. Check before making them.
inline constexpr size_t kMaxFeatures = 1'000'000;
absl::Status CheckFeatureLimit(double features);

}  // namespace tabserve
