// The spec loader. A NUL byte ends the YAML, and starts the text of a --set flag.
#include "absl/strings/str_split.h"

#include "tabserve/train/spec/load.h"
#include "tests/fuzz/fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(std::string(data, data + size), absl::MaxSplits('\0', 1));
  absl::StatusOr<tabserve::spec::Spec> spec = tabserve::ParseSpec(parts.first);
  const absl::Status status =
      spec.ok() ? tabserve::ApplyOverride(parts.second, *spec) : spec.status();
  tabserve::testing::Require(status.ok() || absl::IsInvalidArgument(status),
                             "a refusal blames the input");
  return 0;
}
