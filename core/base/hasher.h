#pragma once

#include <memory>
#include <string>

#include "absl/strings/string_view.h"

struct evp_md_ctx_st;

namespace tabserve {

// The SHA-256 of bytes that arrive a piece at a time.
class Hasher {
 public:
  Hasher();

  void Add(absl::string_view bytes);
  // The 32-byte digest. Nothing may be added afterwards.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace tabserve
