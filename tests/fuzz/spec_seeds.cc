#include "tests/fuzz/fuzzer.h"
#include "tests/support/paths.h"

namespace tabserve::testing {

std::vector<std::string> FuzzSeeds() {
  const std::string aliased = R"(target: y
types: {a.b: text, c__d: category}
pipeline:
  - derive: {e: "a + 1"}
  - &scale {standard_scaler: {with_mean: no}}
  - {name: inner, pipeline: [*scale, smote]}
  - {name: model, logistic_regression: {C: 1e-3, class_weight: {1: 2}}}
search: {space: [{model__C: {loguniform: [0.1, 10]}, inner: [passthrough]}]}
threshold: {cost: {fp: 1, fn: 10}}
)";
  std::vector<std::string> seeds;
  for (const std::string& spec : {aliased, Contents(SourcePath("examples/penguins.yaml"))}) {
    for (const char* flag :
         {"holdout.fraction=0", "types.a.b=number", "model__C=2", "drop=[a, b]"}) {
      seeds.push_back(spec + '\0' + flag);
    }
  }
  return seeds;
}

}  // namespace tabserve::testing
