#include "tabserve/train/steps/categories/ordinal_encoder.h"

#include <algorithm>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/steps/fields.h"
#include "tabserve/train/steps/categorize.h"

namespace tabserve {
namespace {

using Settings = spec::OrdinalEncoder;

absl::StatusOr<ListedValues> ListsOf(const Settings& settings, const Schema& input) {
  if (settings.mapping().empty()) return ListedValuesOf(settings.categories(), input);
  if (settings.has_categories()) return InputError("give categories or mapping, but not both.");
  std::vector<std::string> values;
  for (const Settings::Entry& entry : settings.mapping()) values.push_back(entry.key());
  return ListedValues(input.size(), values);
}

absl::StatusOr<fitted::CategoryLookup::Feature> FeatureOf(const Settings& settings,
                                                          const Field& field) {
  fitted::CategoryLookup::Feature feature;
  double least = 0;
  for (int code = 0; code < field.values->size(); ++code) {
    const double number = settings.mapping().empty() ? code : settings.mapping(code).value();
    if (settings.has_unknown_value() && number == settings.unknown_value()) {
      return InputError("unknown_value is ", FormatNumber(number), ", which is also the number of ",
                        Quote((*field.values)[code]), " in ", Quote(field.name),
                        ". Choose another.");
    }
    feature.add_numbers(number);
    least = std::min(least, number);
  }
  feature.set_unknown(settings.has_unknown_value() ? settings.unknown_value() : least - 1);
  if (settings.has_encoded_missing_value()) feature.set_missing(settings.encoded_missing_value());
  return feature;
}

}  // namespace

absl::StatusOr<Schema> PreviewOrdinalEncoder(const Settings& settings, const Schema& input,
                                             PreviewContext& context) {
  ASSIGN_OR_RETURN(const ListedValues listed, ListsOf(settings, input));
  DeclareValues(listed, input, context);
  Schema output = input;
  for (Field& field : output) {
    if (field.kind != FieldKind::kIndicators) field = AsNumber(field);
    if (settings.has_encoded_missing_value()) field.MarkComplete();
  }
  return output;
}

absl::StatusOr<StepFit> FitOrdinalEncoder(const Settings& settings, const Dataset& data,
                                          const FitContext& context) {
  ASSIGN_OR_RETURN(const ListedValues listed, ListsOf(settings, data.schema));
  ASSIGN_OR_RETURN(Categorized categorized, CategorizeForEncoder(data, listed, context));
  fitted::CategoryLookup lookup;
  lookup.set_refuse_unknown(settings.handle_unknown() == Settings::ERROR);
  for (size_t i = 0; i < data.schema.size(); ++i) {
    const Field& field = categorized.data.schema[i];
    if (field.kind != FieldKind::kCategory) continue;
    ASSIGN_OR_RETURN(*lookup.add_columns()->add_features(), FeatureOf(settings, field));
    const size_t unlisted = std::ranges::count(categorized.data.cells<Code>(i), kUnknownCode);
    if (unlisted == 0) continue;
    if (lookup.refuse_unknown()) return UnlistedValueError(data, categorized.data, i);
    context.Warn(absl::StrCat(Quote(field.name), " has a value that is not listed in ",
                              Counted(unlisted, "training row"), ", where it counts as unknown."));
  }
  categorized.steps.push_back(Share(std::move(lookup)));
  return StepFit{std::move(categorized.steps)};
}

}  // namespace tabserve
