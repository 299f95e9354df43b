// Runs a fuzz target without libFuzzer. Given a folder, it writes the seeds there instead.
#include <fstream>

#include "tabserve/base/random.h"
#include "tests/fuzz/fuzzer.h"

namespace {

constexpr int kInputs = 4000;

void Change(std::string& input, const std::string& other, tabserve::Random& random) {
  const size_t place = random.Below(input.size() + 1);
  const size_t length = 1 + random.Below(8);
  const uint64_t kind = random.Below(8);
  if (kind == 0 || place == input.size()) {
    input.insert(place, other.substr(random.Below(other.size() + 1), length));
  } else if (kind == 1) {
    input.erase(place, length);
  } else if (kind == 2) {
    input.resize(place);
  } else if (kind == 3) {
    input[place] = static_cast<char>(random.Next());
  } else {
    // The likeliest to leave the lengths around it right.
    input[place] = static_cast<char>(input[place] ^ (1 << random.Below(8)));
  }
}

void Try(const std::string& input) {
  // A copy of the exact size lets AddressSanitizer see a read past the end.
  const std::vector<uint8_t> bytes(input.begin(), input.end());
  LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> seeds = tabserve::testing::FuzzSeeds();
  if (argc > 1) {
    for (size_t i = 0; i < seeds.size(); ++i) {
      std::ofstream(argv[1] + ("/seed" + std::to_string(i)), std::ios::binary) << seeds[i];
    }
    return 0;
  }
  for (const std::string& seed : seeds) Try(seed);
  tabserve::Random random(1);
  for (int i = 0; i < kInputs; ++i) {
    std::string input = seeds[i % seeds.size()];
    for (uint64_t left = 1 + random.Below(3); left > 0; --left) {
      Change(input, seeds[random.Below(seeds.size())], random);
    }
    Try(input);
  }
  return 0;
}
