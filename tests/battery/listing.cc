#include "tests/battery/listing.h"

namespace tabserve::testing {
namespace {

using enum Gaps;
using enum Input;
using enum Target;

const std::vector<Listed> kSteps = {
    {"simple_imputer", "add_indicator: true", "strategy: [most_frequent, constant]", kMixed,
     kTaken},
    {"knn_imputer", "weights: distance", "n_neighbors: [2, 5]", kNumbers, kTaken},
    {"iterative_imputer", "imputation_order: random", "max_iter: [1, 3]", kNumbers, kTaken},
    {"drop_missing_rows", "", "columns: [[a], [a, b]]", kMixed, kDropped},
    {"standard_scaler", "", "with_mean: [true, false]", kNumbers, kTaken},
    {"min_max_scaler", "clip: true", "feature_range: [[0, 1], [-9, 9]]", kNumbers, kTaken},
    {"k_bins_discretizer", "", "n_bins: [2, 6]"},
    {"polynomial_features", "", "degree: [1, 2]", kNumbers, kTaken, kNumber},
    {"function_transformer", "func: log1p", "func: [sqrt, log1p]", kNumbers, kTaken},
    {"one_hot_encoder", "min_frequency: 9", "max_categories: [2, 5]", kCategories, kTaken},
    {"ordinal_encoder", "", "encoded_missing_value: [-5, 9]", kCategories, kTaken},
    {"target_encoder", "", "smooth: [auto, 50]", kCategories, kTaken, kMulticlass},
    {"derive", "ratio: a / b, large: log(a) > 1", "ratio: [a / b, a * b]", kRaw, kTaken},
    {"regex_extract", R"(column: name, pattern: '^(\w+)\.', output: title)",
     "pattern: ['^(.)', '(.)$']", kRaw, kTaken},
    {"datetime_parts", "column: when, parts: [month, weekday, hour]", "parts: [[hour], [day]]",
     kRaw, kTaken},
    {"select_k_best", "k: 4", "k: [1, all]", kNumbers, kRefused, kMulticlass},
    {"select_percentile", "percentile: 50", "percentile: [10, 90]", kNumbers, kRefused, kNumber},
    {"select_from_model", "estimator: {random_forest: {n_estimators: 5}}", "max_features: [1, 9]",
     kMixed, kTaken},
    {"rfe", "estimator: logistic_regression, step: 2", "n_features_to_select: [1, 0.9]"},
    {"sequential_feature_selector", "estimator: ridge, n_features_to_select: 2, cv: 2",
     "n_features_to_select: [1, 3]", kNumbers, kRefused, kNumber},
    {"random_under_sampler", "", "sampling_strategy: [0.7, 1.0]", kMixed, kTaken},
    {"random_over_sampler", "", "sampling_strategy: [0.7, 1.0]", kMixed, kTaken},
    {"smote", "", "k_neighbors: [1, 5]", kMixed, kRefused, kMulticlass},
    {"adasyn", "", "n_neighbors: [3, 7]"},
    {"smote_enn", "", "k_neighbors: [1, 5]"},
    {"smote_tomek", "", "k_neighbors: [1, 5]"},
};

// Each model is listed for every kind of target that it takes.
std::vector<Listed> StepsAndModels() {
  std::vector<Listed> all = kSteps;
  const auto add = [&](Listed model, const std::vector<Target>& targets) {
    for (const Target target : targets) {
      model.target = target;
      all.push_back(model);
    }
  };
  const std::vector<Target> classes = {kBinary, kMulticlass};
  const std::vector<Target> any = {kBinary, kMulticlass, kNumber};
  add({"logistic_regression", "", "C: [0.01, 1]"}, classes);
  add({"ridge", "", "alpha: [1, 1000]"}, any);
  add({"linear_regression", "", "fit_intercept: [true, false]"}, {kNumber});
  add({"decision_tree", "", "max_depth: [1, 4]", kMixed, kTaken}, any);
  add({"random_forest", "n_estimators: 8", "n_estimators: [2, 8]", kMixed, kTaken}, any);
  add({"gradient_boosting", "n_estimators: 8, subsample: 0.8", "num_leaves: [2, 8]", kMixed,
       kTaken},
      any);
  add({"svc", "", "C: [0.01, 1]"}, {kMulticlass});
  add({"svc", "kernel: poly, probability: true", "degree: [1, 3]"}, {kBinary});
  add({"k_neighbors", "weights: distance", "n_neighbors: [1, 9]"}, any);
  return all;
}

}  // namespace

const std::vector<Listed>& Listing() {
  static const std::vector<Listed> listing = StepsAndModels();
  return listing;
}

}  // namespace tabserve::testing
