#pragma once

#include <cstddef>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabserve/base/buffer.h"
#include "tabserve/csv/reader.h"
#include "tabserve/csv/text/file.h"
#include "tabserve/csv/text/layout.h"
#include "tabserve/csv/text/rows.h"
#include "tabserve/csv/text/source.h"

namespace tabserve::csv {

// One pass over a file's rows. Reading, cutting and the caller's work on different chunks overlap,
// and a fixed number of chunks is in memory at once. Each has a lane, for the caller's scratch.
class Scanner {
 public:
  struct Stages {
    // Sees the first chunk, before the other stages see any.
    absl::FunctionRef<void(const Rows&)> preview;
    // Runs on many chunks at once.
    absl::FunctionRef<void(const Rows&, size_t lane)> convert;
    // Runs on one chunk at a time, in the file's order.
    absl::FunctionRef<absl::Status(const Rows&, size_t lane)> collect;
  };

  // Reads as far as the header. `file` and `options` must outlive the scanner.
  static absl::StatusOr<Scanner> Open(InputFile& file, const Options& options);

  const Layout& layout() const { return layout_; }
  size_t lanes() const { return lanes_; }
  // Gives a wide table larger chunks, for a caller that works on every column of every chunk.
  void EnlargeWideChunks();

  // May be called once. No chunk is empty. Returns the error that comes first in the file.
  absl::Status Run(const Stages& stages);

 private:
  struct Chunk;

  Scanner(InputFile& file, const Options& options) : file_(&file), options_(&options) {}

  void SizeChunks(size_t bytes_per_column);
  absl::Status ReadHead();
  // Appends up to `count` bytes to `text`, and a line break if the file ends. Leaves padding.
  absl::Status ReadMore(size_t count, Buffer<char>& text);
  absl::Status Read(Chunk& chunk);
  absl::Status Cut(RowCutter& cutter, Chunk& chunk);

  InputFile* file_;
  const Options* options_;
  std::unique_ptr<Source> source_;
  Layout layout_;
  size_t lanes_ = 1;
  size_t chunk_bytes_ = 0;
  bool has_ended_ = false;
  // The text that Open read, until it becomes the first chunk.
  Buffer<char> head_;
  // Text that belongs before the next chunk's, and how much of it has been cut once in vain.
  Buffer<char> carried_;
  size_t tried_bytes_ = 0;
};

}  // namespace tabserve::csv
