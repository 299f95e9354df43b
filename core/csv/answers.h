// Predictions as CSV: `prediction`, then a probability or a score for each class.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "absl/strings/string_view.h"

#include "tabserve/csv/writer.h"
#include "tabserve/runtime/output.h"

namespace tabserve::csv {

// `width` is the number of outputs in a row. Neither function ends the row.
void WriteAnswerNames(AnswerKind kind, std::span<const std::string> classes, size_t width,
                      Writer& writer);
void WriteAnswer(const Predictions& predictions, size_t row, std::span<const std::string> classes,
                 Writer& writer);

}  // namespace tabserve::csv
