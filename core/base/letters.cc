#include "tabserve/base/letters.h"

#include <iterator>
#include <utf8proc.h>

namespace tabserve {

size_t CountLetters(absl::string_view text) {
  size_t letters = 0;
  while (!text.empty()) {
    utf8proc_int32_t code_point = -1;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                        std::ssize(text), &code_point);
    if (bytes > 0 && utf8proc_category_string(code_point)[0] == 'L') ++letters;
    text.remove_prefix(bytes > 0 ? bytes : 1);
  }
  return letters;
}

}  // namespace tabserve
