#include "tabserve/base/sha256.h"

#include "absl/strings/escaping.h"

#include "tabserve/base/hasher.h"

namespace tabserve {

std::string Sha256(std::initializer_list<absl::string_view> parts) {
  Hasher hasher;
  for (const absl::string_view part : parts) hasher.Add(part);
  return hasher.Finish();
}

std::string Sha256Hex(absl::string_view bytes) { return absl::BytesToHexString(Sha256({bytes})); }

}  // namespace tabserve
