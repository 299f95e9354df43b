// A fuzz target is NAME_fuzzer.cc and NAME_seeds.cc. In the normal build it is a short test that
// tries seeded changes to the seeds. tools/fuzz.sh runs it under libFuzzer, from the same seeds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

// Defined in NAME_fuzzer.cc. It returns 0, or ends the program.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace tabserve::testing {

// Defined in NAME_seeds.cc, which may use any test helper.
std::vector<std::string> FuzzSeeds();

inline void Require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s.\n", promise);
  std::abort();
}

}  // namespace tabserve::testing
