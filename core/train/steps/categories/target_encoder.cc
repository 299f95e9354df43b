#include "tabserve/train/steps/categories/target_encoder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/container/flat_hash_map.h"

#include "tabserve/base/status.h"
#include "tabserve/runtime/steps/fields.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/splits/inner.h"
#include "tabserve/train/steps/categorize.h"
#include "tabserve/train/steps/settings.h"

namespace tabserve {
namespace {

using Settings = spec::TargetEncoder;

// Weighted sums of the target's deviations from some center.
struct Sums {
  double weight = 0;
  double deviations = 0;
  double squares = 0;

  void Add(double row_weight, double deviation) {
    weight += row_weight;
    deviations += row_weight * deviation;
    squares += row_weight * deviation * deviation;
  }
  double mean() const { return weight > 0 ? deviations / weight : 0; }
  double variance() const {
    return weight > 0 ? std::max(squares / weight - mean() * mean(), 0.0) : 0;
  }
};

std::vector<std::string> SuffixesFor(const Task& task) {
  if (task.class_count() <= 2) return {""};
  std::vector<std::string> suffixes;
  for (const std::string& name : task.classes) suffixes.push_back("_" + name);
  return suffixes;
}

// What is averaged: the target, or with many classes whether the row is of the one at `position`.
std::vector<double> OutcomeOf(const RowFacts& facts, const Task& task, size_t position) {
  std::vector<double> outcome = facts.target;
  if (task.class_count() > 2) {
    for (double& value : outcome) value = value == position ? 1 : 0;
  }
  return outcome;
}

// Averages one outcome by category, over some of the rows.
class Averager {
 public:
  Averager(const RowFacts& facts, std::span<const double> outcome, std::span<const RowIndex> rows)
      : facts_(facts), outcome_(outcome), rows_(rows) {
    prior_ = Total(0).mean();
    variance_ = Total(prior_).variance();
  }

  double prior() const { return prior_; }

  // The encoding of each code, from kUnknownCode up.
  std::vector<double> Encode(std::span<const Code> codes, size_t values,
                             const Settings::Smooth& smooth) const {
    std::vector<Sums> sums(values - kUnknownCode);
    for (const RowIndex row : rows_) {
      sums[codes[row] - kUnknownCode].Add(facts_.weight_of(row), outcome_[row] - prior_);
    }
    sums.front() = {};
    std::vector<double> encodings;
    for (const Sums& of_value : sums) {
      const double extra_rows = smooth.has_rows() ? smooth.rows() : of_value.variance() / variance_;
      const double shift = of_value.deviations / (of_value.weight + extra_rows);
      encodings.push_back(std::isfinite(shift) ? prior_ + shift : prior_);
    }
    return encodings;
  }

 private:
  Sums Total(double center) const {
    Sums total;
    for (const RowIndex row : rows_) total.Add(facts_.weight_of(row), outcome_[row] - center);
    return total;
  }

  const RowFacts& facts_;
  std::span<const double> outcome_;
  std::span<const RowIndex> rows_;
  double prior_;
  double variance_;
};

// Lets each fold also encode the rows that a resampler made from those that it tests.
void AddSyntheticRows(const RowFacts& facts, std::vector<Split>& folds) {
  if (facts.is_synthetic.empty()) return;
  absl::flat_hash_map<RowIndex, Split*> fold_of_origin;
  for (Split& fold : folds) {
    for (const RowIndex row : fold.test) fold_of_origin[facts.origin[row]] = &fold;
  }
  for (RowIndex row = 0; row < facts.rows(); ++row) {
    if (facts.is_synthetic[row] == 0) continue;
    const auto found = fold_of_origin.find(facts.origin[row]);
    if (found != fold_of_origin.end()) found->second->test.push_back(row);
  }
}

// What is learned of one field and one outcome.
struct Encoding {
  // From all rows, for predictions.
  fitted::CategoryLookup::Feature feature;
  // For the next step to fit on.
  Cells cross_fitted;
};

// `averagers` has one for each fold, and last one for all rows.
Encoding EncodeField(const Settings& settings, const Dataset& data, size_t field,
                     std::span<const Split> folds, std::span<const Averager> averagers) {
  const std::span<const Code> codes = data.cells<Code>(field);
  const auto encode = [&](const Averager& averager) {
    return averager.Encode(codes, data.schema[field].values->size(), settings.smooth());
  };
  // With an order, no fold tests the earliest rows. They get a mean that holds nothing later.
  Buffer<double> cells(data.rows(), averagers.front().prior());
  for (size_t fold = 0; fold < folds.size(); ++fold) {
    const std::vector<double> encodings = encode(averagers[fold]);
    for (const RowIndex row : folds[fold].test) cells[row] = encodings[codes[row] - kUnknownCode];
  }
  const std::vector<double> encodings = encode(averagers.back());
  const auto of_code = encodings.begin() - kUnknownCode;
  Encoding encoding{.cross_fitted = MakeCells(std::move(cells))};
  encoding.feature.set_unknown(of_code[kUnknownCode]);
  encoding.feature.set_missing(of_code[kMissingCode]);
  encoding.feature.mutable_numbers()->Add(of_code, encodings.end());
  return encoding;
}

// For each field, one for each outcome. Groups of indicators have none.
std::vector<std::vector<Encoding>> EncodeFields(const Settings& settings, const Dataset& data,
                                                std::span<const Split> folds, const Task& task) {
  std::vector<RowIndex> all_rows(data.rows());
  std::iota(all_rows.begin(), all_rows.end(), 0);
  std::vector<std::vector<Encoding>> encodings(data.schema.size());
  const std::vector<std::string> suffixes = SuffixesFor(task);
  for (size_t position = 0; position < suffixes.size(); ++position) {
    const std::vector<double> outcome = OutcomeOf(*data.facts, task, position);
    std::vector<Averager> averagers;
    for (const Split& fold : folds) averagers.emplace_back(*data.facts, outcome, fold.train);
    averagers.emplace_back(*data.facts, outcome, all_rows);
    ParallelFor(data.schema.size(), [&](size_t field) {
      if (data.schema[field].kind != FieldKind::kCategory) return;
      encodings[field].push_back(EncodeField(settings, data, field, folds, averagers));
      encodings[field].back().feature.set_suffix(suffixes[position]);
    });
  }
  return encodings;
}

}  // namespace

absl::StatusOr<Schema> PreviewTargetEncoder(const Settings&, const Schema& input,
                                            PreviewContext& context) {
  Schema output;
  for (const Field& field : input) {
    if (field.kind == FieldKind::kIndicators) {
      output.push_back(field);
      continue;
    }
    for (const std::string& suffix : SuffixesFor(context.task)) {
      output.push_back(AsNumber(field));
      output.back().name += suffix;
      output.back().MarkComplete();
    }
    RETURN_IF_ERROR(CheckFeatureLimit(output.size()));
  }
  return output;
}

absl::StatusOr<StepFit> FitTargetEncoder(const Settings& settings, const Dataset& data,
                                         const FitContext& context) {
  ASSIGN_OR_RETURN(Categorized categorized, CategorizeForEncoder(data, {}, context));
  ASSIGN_OR_RETURN(
      std::vector<Split> folds,
      InnerFolds(*data.facts, context.task, settings.cv(),
                 settings.shuffle() ? std::optional(context.SeedFor(settings)) : std::nullopt));
  AddSyntheticRows(*data.facts, folds);
  auto encodings = EncodeFields(settings, categorized.data, folds, context.task);

  fitted::CategoryLookup lookup;
  Dataset rows{.facts = data.facts};
  for (size_t field = 0; field < encodings.size(); ++field) {
    if (encodings[field].empty()) {
      rows.columns.push_back(data.columns[field]);
      continue;
    }
    fitted::CategoryLookup::Column& column = *lookup.add_columns();
    for (Encoding& encoding : encodings[field]) {
      *column.add_features() = std::move(encoding.feature);
      rows.columns.push_back(std::move(encoding.cross_fitted));
    }
  }
  ASSIGN_OR_RETURN(rows.schema, SchemaAfter(lookup, categorized.data.schema));
  categorized.steps.push_back(Share(std::move(lookup)));
  return StepFit{std::move(categorized.steps), std::move(rows)};
}

}  // namespace tabserve
