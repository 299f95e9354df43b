#include "tests/fuzz/fuzzer.h"

namespace tabserve::testing {

std::vector<std::string> FuzzSeeds() {
  return {"x + `net pay` * 2 - 1e-3", "-x ** 2.5 / (x % -3)",
          "where(is_missing(x), 0, log1p(abs(x)))",
          "not x >= 1 and sex == 'f' or sex != \"m\" or x < 0",
          "min(floor(x), max(ceil(x), sqrt(exp(log(x))))) + is_missing(sex)"};
}

}  // namespace tabserve::testing
