#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"

#include "tabserve/csv/text/file.h"

namespace tabserve::csv {

class Source {
 public:
  virtual ~Source() = default;

  // Fills `bytes` unless the text ends first, and returns the count.
  virtual absl::StatusOr<size_t> Read(std::span<char> bytes) = 0;
};

// The file's text as UTF-8, unpacked if it is gzip. `file` must outlive the result.
absl::StatusOr<std::unique_ptr<Source>> OpenText(InputFile& file, const std::string& encoding);

}  // namespace tabserve::csv
