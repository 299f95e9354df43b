#include "tabserve/report/starter_spec.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/text.h"
#include "tabserve/train/json.h"

namespace tabserve {
namespace {

struct Section {
  const char* key;
  const char* comment;
  // Shown as a comment where the spec does not have the key. Null for no example.
  const char* example;
};

constexpr Section kSections[] = {
    {"name", "The model's folder in the repository, and its name in requests.", nullptr},
    {"data", "A relative path starts at this file's folder.", nullptr},
    {"target", "The column to predict.", nullptr},
    {"task", "classification or regression.", nullptr},
    {"positive_class", "The class that precision, recall and the threshold refer to.", nullptr},
    {"drop", "Columns that are not features, such as anything unknown at the time of a request.",
     "[id]"},
    {"types",
     "number, category, text or datetime. Codes that are written as numbers should be categories.",
     nullptr},
    {"group_by", "Rows with the same value here stay on one side of every split.", "customer"},
    {"order_by", "Every split trains on the earlier rows and tests on the later.", "date"},
    {"pipeline", "Every step is refitted in every fold, and the last one is the model.", nullptr},
    {"holdout", "Rows that no fit sees. The finished model is scored on them once.", nullptr},
    {"cv", "Cross-validation on the other rows.", nullptr},
    {"scoring", "The first score picks the winner of a search.", nullptr},
    {"search", "Paths are step__param. A list of grids can swap whole steps.",
     "{space: {model__max_iter: [100, 1000]}}"},
};

}  // namespace

std::string StarterSpec(const Training& training) {
  Json spec = SettingsJson(training.spec, Defaults::kLeftOut);
  if (training.spec.data().path() != "-") {
    spec["data"]["path"] =
        std::filesystem::absolute(training.spec.data().path()).lexically_normal().string();
  }
  spec["holdout"] = SettingsJson(training.spec.holdout());
  spec["cv"]["n_splits"] = training.spec.cv().n_splits();
  for (const Field& field : training.previewer->fields())
    spec["types"][field.name] = std::string(FieldKindName(field.kind));

  std::string text = "# Check with `tabserve train FILE --dry-run`, and train without --dry-run.\n";
  for (const std::string& note : training.remarks.notes)
    absl::StrAppend(&text, "# ", Printable(note, 400), "\n");
  for (const auto& [key, comment, example] : kSections) {
    if (spec.contains(key)) {
      absl::StrAppend(&text, "\n# ", comment, "\n", YamlText({{key, spec[key]}}));
      spec.erase(key);
    } else if (example != nullptr) {
      absl::StrAppend(&text, "\n# ", comment, "\n# ", key, ": ", example, "\n");
    }
  }
  return spec.empty() ? text : absl::StrCat(text, "\n", YamlText(spec));
}

}  // namespace tabserve
