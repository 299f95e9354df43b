#include "tabserve/train/steps/categories/one_hot_encoder.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/steps/fields.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/steps/categorize.h"

namespace tabserve {
namespace {

using Settings = spec::OneHotEncoder;
using Group = fitted::OneHotEncoder::Group;

// scikit-learn's names.
constexpr char kGapName[] = "nan";
constexpr char kRareName[] = "infrequent_sklearn";

bool Drops(const Settings& settings) {
  return settings.drop().has_rule() || !settings.drop().values().empty();
}

bool RefusesUnknown(const Settings& settings) {
  if (!settings.has_handle_unknown()) return Drops(settings);
  return settings.handle_unknown() == Settings::ERROR;
}

absl::StatusOr<ListedValues> CheckSettings(const Settings& settings, const Schema& input) {
  if (Drops(settings) && settings.has_handle_unknown() &&
      settings.handle_unknown() == Settings::IGNORE) {
    return InputError(
        "with drop, handle_unknown: ignore would encode an unknown value as the dropped one. "
        "Leave out one of the two.");
  }
  const int drops = settings.drop().values_size();
  if (drops > 0 && drops != input.size()) {
    return InputError("drop has ", Counted(drops, "value"), ", but needs one for each of ",
                      QuoteList(FieldNames(input)), ".");
  }
  return ListedValuesOf(settings.categories(), input);
}

// Which values share one indicator. Of equally frequent ones, the later keep their own.
std::vector<bool> FindRare(const Settings& settings, std::span<const size_t> counts, size_t rows) {
  const Settings::Frequency& least = settings.min_frequency();
  const double least_count = least.has_count() ? least.count() : least.share() * rows;
  std::vector<bool> is_rare;
  for (const size_t count : counts) is_rare.push_back(count < least_count);
  if (!settings.has_max_categories() || counts.size() < settings.max_categories()) return is_rare;

  std::vector<int> rarest_first(counts.size());
  std::iota(rarest_first.begin(), rarest_first.end(), 0);
  std::ranges::stable_sort(rarest_first, {}, [&](int value) { return counts[value]; });
  rarest_first.resize(counts.size() + 1 - settings.max_categories());
  for (const int value : rarest_first) is_rare[value] = true;
  return is_rare;
}

// One column's indicators, while they are being decided.
struct Layout {
  std::vector<std::string> indicators;
  // For each value, and then for the gap if it counts as a value.
  std::vector<Code> positions;
  std::optional<Code> rare_position;

  void Drop(Code dropped) {
    indicators.erase(indicators.begin() + dropped);
    const auto shift = [=](Code at) { return at == dropped ? kNoIndicator : at - (at > dropped); };
    std::ranges::transform(positions, positions.begin(), shift);
    if (rare_position) rare_position = shift(*rare_position);
  }
};

Layout LayOut(const Field& field, const std::vector<bool>& is_rare) {
  Layout layout;
  const Code frequent = std::count(is_rare.begin(), is_rare.end(), false);
  for (size_t value = 0; value < is_rare.size(); ++value) {
    layout.positions.push_back(is_rare[value] ? frequent : layout.indicators.size());
    if (is_rare[value]) continue;
    layout.indicators.push_back(value < field.values->size() ? (*field.values)[value] : kGapName);
  }
  if (frequent < is_rare.size()) {
    layout.rare_position = frequent;
    layout.indicators.emplace_back(kRareName);
  }
  return layout;
}

absl::Status ApplyDrop(const Settings::Drop& drop, const Field& field, int position,
                       Layout& layout) {
  if (drop.has_rule()) {
    const size_t width = layout.indicators.size();
    if (drop.rule() == Settings::Drop::FIRST ? width > 0 : width == 2) layout.Drop(0);
  } else if (!drop.values().empty()) {
    const Code code = FindWrittenValue(field, drop.values(position));
    if (code < 0 || layout.positions[code] == layout.rare_position) {
      return InputError("drop names ", Quote(drop.values(position)), ", but the features of ",
                        Quote(field.name), " are ", QuoteList(layout.indicators), ".");
    }
    layout.Drop(layout.positions[code]);
  }
  return absl::OkStatus();
}

// Absent if unknown values are refused.
std::optional<Code> UnknownPosition(const Settings& settings, const Layout& layout) {
  if (settings.handle_unknown() == Settings::INFREQUENT_IF_EXIST && layout.rare_position) {
    return layout.rare_position;
  }
  const bool zeros_mean_a_value = std::ranges::count(layout.positions, kNoIndicator) > 0;
  if (RefusesUnknown(settings) || zeros_mean_a_value) return std::nullopt;
  return kNoIndicator;
}

Group GroupOf(const Settings& settings, const Field& field, const Layout& layout) {
  const size_t values = field.values->size();
  Group group;
  group.mutable_indicators()->Add(layout.indicators.begin(), layout.indicators.end());
  group.mutable_positions()->Add(layout.positions.begin(), layout.positions.begin() + values);
  if (const std::optional<Code> unknown = UnknownPosition(settings, layout)) {
    group.set_unknown_position(*unknown);
    group.set_missing_position(*unknown);
  }
  if (layout.positions.size() > values) group.set_missing_position(layout.positions.back());
  return group;
}

}  // namespace

absl::StatusOr<Schema> PreviewOneHotEncoder(const Settings& settings, const Schema& input,
                                            PreviewContext& context) {
  ASSIGN_OR_RETURN(const ListedValues listed, CheckSettings(settings, input));
  DeclareValues(listed, input, context);
  Schema output;
  for (size_t i = 0; i < input.size(); ++i) {
    std::vector<std::string> values = listed[i];
    if (values.empty() && input[i].values != nullptr) values = *input[i].values;
    // Where only the rows can tell, the fewest: later checks must refuse nothing that could work.
    if (values.empty() || settings.has_min_frequency()) values = {kRareName};
    if (settings.has_max_categories() && values.size() > settings.max_categories()) {
      values.resize(settings.max_categories());
    }
    output.push_back(AsIndicators(input[i], values));
  }
  return output;
}

absl::StatusOr<StepFit> FitOneHotEncoder(const Settings& settings, const Dataset& data,
                                         const FitContext& context) {
  ASSIGN_OR_RETURN(const ListedValues listed, CheckSettings(settings, data.schema));
  ASSIGN_OR_RETURN(Categorized categorized, CategorizeForEncoder(data, listed, context));
  const Schema& fields = categorized.data.schema;
  std::vector<std::optional<Group>> groups(fields.size());
  RETURN_IF_ERROR(TryParallelFor(fields.size(), [&](size_t i) -> absl::Status {
    if (fields[i].kind != FieldKind::kCategory) return absl::OkStatus();
    CodeCounts counts = CountCodes(categorized.data, i);
    if (counts.missing > 0 && listed[i].empty()) counts.by_code.push_back(counts.missing);
    Layout layout = LayOut(fields[i], FindRare(settings, counts.by_code, data.rows()));
    RETURN_IF_ERROR(ApplyDrop(settings.drop(), fields[i], i, layout));
    const Group& group = groups[i].emplace(GroupOf(settings, fields[i], layout));
    if (counts.unknown > 0 && !group.has_unknown_position()) {
      return UnlistedValueError(data, categorized.data, i);
    }
    if (counts.missing > 0 && !group.has_missing_position()) {
      return InputError(Quote(fields[i].name), " has gaps, which its listed categories leave no ",
                        "feature for. Put an imputer before this step.");
    }
    return absl::OkStatus();
  }));

  fitted::OneHotEncoder encoder;
  for (std::optional<Group>& group : groups) {
    if (group) *encoder.add_groups() = *std::move(group);
  }
  categorized.steps.push_back(Share(std::move(encoder)));
  return StepFit{std::move(categorized.steps)};
}

}  // namespace tabserve
