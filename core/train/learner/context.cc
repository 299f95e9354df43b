#include "tabserve/train/learner/context.h"

#include "absl/strings/str_cat.h"

namespace tabserve {

void FitContext::Note(const std::string& text) const {
  if (remarks != nullptr) remarks->notes.push_back(absl::StrCat(path, ": ", text));
}

void FitContext::Warn(const std::string& text) const {
  if (remarks != nullptr) remarks->warnings.push_back(absl::StrCat(path, ": ", text));
}

}  // namespace tabserve
