#include "tabserve/csv/text/scanner.h"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "tbb/parallel_pipeline.h"
#include "tbb/task_arena.h"

#include "tabserve/base/status.h"

namespace tabserve::csv {
namespace {

// A chunk's text, its cell ends and its converted cells fit a core's cache together.
constexpr size_t kChunkBytes = 192 << 10;
constexpr size_t kMostChunkBytes = 4 << 20;
// Work is done a column at a time, so a wide table gets larger chunks.
constexpr size_t kChunkBytesPerColumn = 256;
constexpr size_t kEnlargedBytesPerColumn = 1024;
// Room before a chunk's text for the rows that the last one left over.
constexpr size_t kHeadroom = 16 << 10;
// Past this, the stages that take one chunk at a time set the pace.
constexpr int kMostThreads = 14;

void Append(Buffer<char>& text, const char* bytes, size_t count) {
  const size_t size = text.size();
  text.resize(size + count);
  std::copy_n(bytes, count, text.data() + size);
}

// Leaves zeros after the end of `text`.
void Pad(Buffer<char>& text) {
  text.insert(text.end(), kPadding, '\0');
  text.resize(text.size() - kPadding);
}

bool HasEnoughLines(const Buffer<char>& head) {
  int lines = 0;
  return std::ranges::any_of(
      head, [&](char letter) { return (letter == '\n' || letter == '\r') && ++lines == 24; });
}

}  // namespace

struct Scanner::Chunk {
  size_t lane = 0;
  // The text starts at `begin`.
  Buffer<char> bytes;
  size_t begin = 0;
  bool is_last = false;
  Rows rows;
  absl::Status status;

  bool has_rows() const { return status.ok() && rows.size() > 0; }
};

absl::StatusOr<Scanner> Scanner::Open(InputFile& file, const Options& options) {
  Scanner scanner(file, options);
  ASSIGN_OR_RETURN(scanner.source_, OpenText(file, options.encoding));
  RETURN_IF_ERROR(scanner.ReadHead());
  ASSIGN_OR_RETURN(scanner.layout_,
                   DetectLayout({scanner.head_.data(), scanner.head_.size()}, options));
  scanner.SizeChunks(kChunkBytesPerColumn);
  if (!scanner.has_ended_) {
    scanner.lanes_ = std::min(tbb::this_task_arena::max_concurrency(), kMostThreads) + 1;
  }
  return scanner;
}

void Scanner::EnlargeWideChunks() { SizeChunks(kEnlargedBytesPerColumn); }

void Scanner::SizeChunks(size_t bytes_per_column) {
  chunk_bytes_ = std::clamp(layout_.names.size() * bytes_per_column, kChunkBytes, kMostChunkBytes);
}

absl::Status Scanner::ReadHead() {
  do {
    RETURN_IF_ERROR(ReadMore(std::max(kChunkBytes, head_.size()), head_));
  } while (!has_ended_ && head_.size() < kMostChunkBytes && !HasEnoughLines(head_));
  return absl::OkStatus();
}

absl::Status Scanner::ReadMore(size_t count, Buffer<char>& text) {
  const size_t size = text.size();
  text.resize(size + count + kPadding);
  ASSIGN_OR_RETURN(const size_t read, source_->Read({text.data() + size, count}));
  text.resize(size + read);
  has_ended_ = read < count;
  if (has_ended_) text.push_back('\n');
  Pad(text);
  return absl::OkStatus();
}

absl::Status Scanner::Read(Chunk& chunk) {
  if (head_.empty()) {
    chunk.begin = kHeadroom;
    chunk.bytes.resize(kHeadroom);
    RETURN_IF_ERROR(ReadMore(chunk_bytes_, chunk.bytes));
  } else {
    chunk.begin = layout_.body_offset;
    chunk.bytes = std::exchange(head_, {});
  }
  chunk.is_last = has_ended_;
  chunk.rows.progress = file_->progress();
  return absl::OkStatus();
}

absl::Status Scanner::Cut(RowCutter& cutter, Chunk& chunk) {
  chunk.rows.starts.clear();
  if (carried_.size() <= chunk.begin) {
    chunk.begin -= carried_.size();
    std::ranges::copy(carried_, chunk.bytes.data() + chunk.begin);
  } else {
    Append(carried_, chunk.bytes.data() + chunk.begin, chunk.bytes.size() - chunk.begin);
    // Waiting for a long row to double keeps the time linear.
    if (carried_.size() < 2 * tried_bytes_ && !chunk.is_last) return absl::OkStatus();
    chunk.bytes.swap(carried_);
    chunk.begin = 0;
    Pad(chunk.bytes);
  }
  const absl::string_view text(chunk.bytes.data() + chunk.begin, chunk.bytes.size() - chunk.begin);
  RETURN_IF_ERROR(cutter.Cut(text, chunk.is_last, chunk.rows, carried_));
  tried_bytes_ = carried_.size();
  return absl::OkStatus();
}

absl::Status Scanner::Run(const Stages& stages) {
  RowCutter cutter(layout_, *options_);
  std::vector<Chunk> chunks(lanes_);
  size_t chunks_read = 0;
  bool has_previewed = false;
  std::atomic<bool> has_failed = false;
  absl::Status result;

  const auto read = [&] {
    // The pipeline holds no more chunks than there are lanes, and they leave it in order.
    Chunk* chunk = &chunks[chunks_read % lanes_];
    chunk->lane = chunks_read++ % lanes_;
    chunk->status = Read(*chunk);
    return chunk;
  };
  const auto cut = [&](Chunk* chunk) {
    if (chunk->status.ok()) chunk->status = Cut(cutter, *chunk);
    if (!chunk->status.ok()) has_failed = true;
    if (chunk->has_rows() && !std::exchange(has_previewed, true)) stages.preview(chunk->rows);
    return chunk;
  };
  const auto convert = [&](Chunk* chunk) {
    if (chunk->has_rows()) stages.convert(chunk->rows, chunk->lane);
    return chunk;
  };
  const auto collect = [&](Chunk* chunk) {
    if (!result.ok()) return;
    result = chunk->has_rows() ? stages.collect(chunk->rows, chunk->lane) : chunk->status;
    if (!result.ok()) has_failed = true;
  };
  // A small file is done before a thread could start.
  if (has_ended_) {
    collect(convert(cut(read())));
    return result;
  }

  const auto read_or_stop = [&](tbb::flow_control& control) -> Chunk* {
    if (!has_ended_ && !has_failed) return read();
    control.stop();
    return nullptr;
  };
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  tbb::parallel_pipeline(lanes_,
                         tbb::make_filter<void, Chunk*>(kInOrder, read_or_stop) &
                             tbb::make_filter<Chunk*, Chunk*>(kInOrder, cut) &
                             tbb::make_filter<Chunk*, Chunk*>(tbb::filter_mode::parallel, convert) &
                             tbb::make_filter<Chunk*, void>(kInOrder, collect));
  return result;
}

}  // namespace tabserve::csv
