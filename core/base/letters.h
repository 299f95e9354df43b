#pragma once

#include <cstddef>

#include "absl/strings/string_view.h"

namespace tabserve {

// How many characters of `text` are letters, in any script. Invalid UTF-8 counts for none.
size_t CountLetters(absl::string_view text);

}  // namespace tabserve
