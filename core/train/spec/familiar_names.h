#pragma once

#include <span>
#include <string>

#include "absl/strings/string_view.h"

namespace tabserve {

// A sentence, with a space before it, on what to write for `word` if that is a name from
// scikit-learn or its kin. Empty if it is not, or if ours is not among `keys`.
std::string AdviceOnFamiliarName(absl::string_view word, std::span<const std::string> keys);

}  // namespace tabserve
