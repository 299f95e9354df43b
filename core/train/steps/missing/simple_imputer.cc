#include "tabserve/train/steps/missing/simple_imputer.h"

#include <algorithm>
#include <cmath>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/vocabulary.h"
#include "tabserve/runtime/steps/imputers.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/steps/categorize.h"
#include "tabserve/train/steps/quantiles.h"
#include "tabserve/train/steps/statistics.h"

namespace tabserve {
namespace {

using Settings = spec::SimpleImputer;

constexpr char kDefaultCategory[] = "missing_value";

// What one field's gaps become.
struct Fill {
  size_t gaps = 0;
  double number = 0;
  std::string category = kDefaultCategory;
};

absl::Status CheckField(const Settings& settings, const Field& field) {
  const bool averages = settings.has_strategy() && (settings.strategy() == Settings::MEAN ||
                                                    settings.strategy() == Settings::MEDIAN);
  if (field.kind == FieldKind::kCategory && averages) {
    return InputError(Quote(field.name), " is a category column, which has no mean or median. ",
                      "Use the strategy most_frequent or constant for it.");
  }
  if (field.kind == FieldKind::kNumber && settings.strategy() == Settings::CONSTANT &&
      settings.has_fill_value() && !ParseNumber(settings.fill_value())) {
    return InputError("fill_value is ", Quote(settings.fill_value()), ", but ", Quote(field.name),
                      " is a number column. Give it a number, or an imputer of its own.");
  }
  return absl::OkStatus();
}

absl::Status CheckSettings(const Settings& settings, const Schema& input) {
  if (settings.has_fill_value() && TrimSpaces(settings.fill_value()).empty()) {
    return InputError("fill_value is empty, which is itself a missing value. Give it some text.");
  }
  for (const Field& field : input) RETURN_IF_ERROR(CheckField(settings, field));
  return absl::OkStatus();
}

Fill NumberFill(const Settings& settings, std::span<const double> cells) {
  Buffer<double> unmarked;
  if (settings.has_missing_values()) {
    unmarked.resize(cells.size());
    std::ranges::replace_copy(cells, unmarked.begin(), settings.missing_values(), kMissingNumber);
    cells = unmarked;
  }
  Fill fill{.gaps = CountGaps(cells)};
  if (settings.strategy() == Settings::CONSTANT) {
    fill.number = ParseNumber(settings.fill_value()).value_or(0);
  } else if (fill.gaps < cells.size()) {
    fill.number = settings.strategy() == Settings::MEAN     ? MeanOf(cells)
                  : settings.strategy() == Settings::MEDIAN ? Percentile(cells, 50)
                                                            : ModeOf(cells);
  }
  return fill;
}

Fill CategoryFill(const Settings& settings, const Field& field, const CodeCounts& counts) {
  Fill fill{.gaps = counts.missing};
  if (settings.strategy() == Settings::CONSTANT) {
    if (settings.has_fill_value()) {
      fill.category = SpellingKey(settings.fill_value(), field.category_kind, true);
    }
  } else if (const std::vector<Code> seen = SortedSeenCodes(field, counts); !seen.empty()) {
    const Code mode = std::ranges::max(seen, {}, [&](Code code) { return counts.by_code[code]; });
    fill.category = (*field.values)[mode];
  }
  return fill;
}

}  // namespace

Schema ImputedSchema(const Schema& input, bool add_indicator) {
  Schema output = input;
  for (Field& field : output) field.MarkComplete();
  for (const Field& field : input) {
    if (add_indicator && field.may_be_missing()) output.push_back(MissingIndicatorField(field));
  }
  return output;
}

absl::StatusOr<Schema> PreviewSimpleImputer(const Settings& settings, const Schema& input,
                                            PreviewContext&) {
  RETURN_IF_ERROR(CheckSettings(settings, input));
  return ImputedSchema(input, settings.add_indicator());
}

absl::StatusOr<fitted::SimpleImputer> LearnFills(const Settings& settings, const Dataset& data,
                                                 const FitContext& context) {
  RETURN_IF_ERROR(CheckSettings(settings, data.schema));
  std::vector<Fill> fills(data.schema.size());
  ParallelFor(fills.size(), [&](size_t i) {
    if (data.schema[i].kind == FieldKind::kNumber) {
      fills[i] = NumberFill(settings, data.cells<double>(i));
    } else if (data.schema[i].kind == FieldKind::kCategory) {
      fills[i] = CategoryFill(settings, data.schema[i], CountCodes(data, i));
    }
  });

  fitted::SimpleImputer imputer;
  if (settings.has_missing_values()) imputer.set_missing_number(settings.missing_values());
  for (int i = 0; i < fills.size(); ++i) {
    const Field& field = data.schema[i];
    if (!std::isfinite(fills[i].number)) {
      return InputError("the values of ", Quote(field.name),
                        " are too large to average. Use the strategy median.");
    }
    if (field.kind == FieldKind::kNumber) imputer.add_fill_numbers(fills[i].number);
    if (field.kind == FieldKind::kCategory) imputer.add_fill_categories(fills[i].category);
    if (settings.add_indicator() && fills[i].gaps > 0) imputer.add_indicated_fields(i);
    if (fills[i].gaps == data.rows()) {
      context.Note(Quote(field.name) + " is empty in every training row, so it is unused.");
    }
  }
  return imputer;
}

absl::StatusOr<StepFit> FitSimpleImputer(const Settings& settings, const Dataset& data,
                                         const FitContext& context) {
  ASSIGN_OR_RETURN(fitted::SimpleImputer imputer, LearnFills(settings, data, context));
  return StepFit{{Share(std::move(imputer))}};
}

}  // namespace tabserve
