#include "tabserve/base/sha256.h"

#include <memory>

#include "absl/strings/escaping.h"
#include "openssl/evp.h"

namespace tabserve {

std::string Sha256(std::initializer_list<absl::string_view> parts) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        &EVP_MD_CTX_free);
  EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr);
  for (const absl::string_view part : parts)
    EVP_DigestUpdate(context.get(), part.data(), part.size());
  std::string digest(32, '\0');
  EVP_DigestFinal_ex(context.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

std::string Sha256Hex(absl::string_view bytes) { return absl::BytesToHexString(Sha256({bytes})); }

}  // namespace tabserve
