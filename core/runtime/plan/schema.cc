#include "tabserve/runtime/plan/schema.h"

#include <algorithm>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {
namespace {

void SortDistinct(std::vector<int>& columns) {
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
}

}  // namespace

FieldKind FieldKindOf(ColumnType type) {
  constexpr FieldKind kKinds[] = {FieldKind::kNumber, FieldKind::kCategory, FieldKind::kText,
                                  FieldKind::kDatetime};
  return kKinds[static_cast<int>(type)];
}

absl::string_view FieldKindName(FieldKind kind) {
  constexpr absl::string_view kNames[] = {"number", "category", "text", "datetime", "one-hot"};
  return kNames[static_cast<int>(kind)];
}

size_t CellBytes(FieldKind kind) {
  if (kind == FieldKind::kText) return sizeof(absl::string_view);
  const bool coded = kind == FieldKind::kCategory || kind == FieldKind::kIndicators;
  return coded ? sizeof(Code) : sizeof(double);
}

size_t FeatureCount(const Schema& schema) {
  size_t count = 0;
  for (const Field& field : schema) count += field.width();
  return count;
}

std::vector<std::string> FeatureNames(const Schema& schema) {
  std::vector<std::string> names;
  for (const Field& field : schema) {
    if (field.kind != FieldKind::kIndicators) {
      names.push_back(field.name);
      continue;
    }
    for (const std::string& value : *field.values) {
      names.push_back(absl::StrCat(field.name, "_", value));
    }
  }
  return names;
}

std::vector<std::string> FieldNames(const Schema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.size());
  for (const Field& field : schema) names.push_back(field.name);
  return names;
}

Field DerivedField(std::string name, FieldKind kind, std::span<const Field> sources) {
  Field field{.name = name, .kind = kind, .column = std::move(name)};
  for (const Field& source : sources) {
    field.inputs.insert(field.inputs.end(), source.inputs.begin(), source.inputs.end());
    field.nulls_from.insert(field.nulls_from.end(), source.nulls_from.begin(),
                            source.nulls_from.end());
    field.has_own_gaps |= source.has_own_gaps;
  }
  SortDistinct(field.inputs);
  SortDistinct(field.nulls_from);
  return field;
}

absl::Status CheckFeatureLimit(double features) {
  if (features <= kMaxFeatures) return absl::OkStatus();
  return InputError("it would make ", FormatNumber(features), " features, and the limit is ",
                    kMaxFeatures, ". Give it fewer columns, or settings that make fewer features.");
}

}  // namespace tabserve
