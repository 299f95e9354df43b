// Small questions about fields that several steps ask.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "tabserve/runtime/plan/schema.h"

namespace tabserve {

inline size_t CountFields(const Schema& schema, FieldKind kind) {
  return std::ranges::count(schema, kind, &Field::kind);
}

// A list for Field::values.
template <typename Texts>
std::shared_ptr<const std::vector<std::string>> ShareValues(const Texts& texts) {
  return std::make_shared<const std::vector<std::string>>(texts.begin(), texts.end());
}

// A number field that encodes `field`, with the same name and origin.
inline Field AsNumber(Field field) {
  field.kind = FieldKind::kNumber;
  field.values = nullptr;
  field.category_kind = CategoryKind::kTexts;
  field.encodes_category = true;
  return field;
}

// `field` as a group of indicators with the same name and origin.
template <typename Texts>
Field AsIndicators(Field field, const Texts& indicators) {
  field.kind = FieldKind::kIndicators;
  field.values = ShareValues(indicators);
  field.MarkComplete();
  return field;
}

}  // namespace tabserve
