#include "tabserve/train/spec/familiar_names.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

#include "tabserve/base/text.h"

namespace tabserve {
namespace {

// Theirs are as Stem gives them. Ours may be a path.
constexpr std::pair<absl::string_view, absl::string_view> kRenamed[] = {
    {"testsize", "holdout.fraction"},
    {"randomstate", "seed"},
    {"paramgrid", "search.space"},
    {"sampleweight", "weight"},
    {"groups", "group_by"},
    {"xgboost", "gradient_boosting"},
    {"xgb", "gradient_boosting"},
    {"lightgbm", "gradient_boosting"},
    {"lgbm", "gradient_boosting"},
    {"catboost", "gradient_boosting"},
    {"histgradientboosting", "gradient_boosting"},
    {"knn", "k_neighbors"},
    {"svm", "svc"},
    {"smotenc", "smote"},
};

// The same for RandomForestClassifier and random_forest.
std::string Stem(absl::string_view name) {
  const std::string plain = absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", ""}});
  return std::string(absl::StripSuffix(absl::StripSuffix(plain, "classifier"), "regressor"));
}

std::string WriteAs(absl::string_view ours) {
  return absl::StrCat(" Here it is ", Quote(ours), ".");
}

}  // namespace

std::string AdviceOnFamiliarName(absl::string_view word, std::span<const std::string> keys) {
  if (word == "n_jobs") return " Remove it: every core is used, unless --threads says otherwise.";
  const std::string stem = Stem(word);
  if (const auto same = std::ranges::find(keys, stem, Stem); same != keys.end()) {
    return WriteAs(*same);
  }
  for (const auto& [theirs, ours] : kRenamed) {
    const std::string key(ours.substr(0, ours.find('.')));
    if (stem == theirs && std::ranges::count(keys, key) > 0) return WriteAs(ours);
  }
  return "";
}

}  // namespace tabserve
