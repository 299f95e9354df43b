#pragma once

#include <initializer_list>
#include <string>

#include "absl/strings/string_view.h"

namespace tabserve {

// The 32-byte SHA-256 digest of the parts, one after another.
std::string Sha256(std::initializer_list<absl::string_view> parts);

// The digest in lower-case hexadecimal, as sha256sum prints it.
std::string Sha256Hex(absl::string_view bytes);

}  // namespace tabserve
