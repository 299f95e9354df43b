#include "tabserve/csv/text/source.h"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve::csv {
namespace {

constexpr size_t kBufferBytes = 64 << 10;

// Moves as much of `ready` as fits to the start of `bytes`, and returns the count.
size_t Drain(std::string& ready, std::span<char> bytes) {
  const size_t count = ready.copy(bytes.data(), bytes.size());
  ready.erase(0, count);
  return count;
}

// A file whose first bytes have been read already.
class PlainSource : public Source {
 public:
  PlainSource(InputFile& file, std::string start) : file_(file), start_(std::move(start)) {}

  absl::StatusOr<size_t> Read(std::span<char> bytes) override {
    const size_t early = Drain(start_, bytes);
    ASSIGN_OR_RETURN(const size_t count, file_.Read(bytes.subspan(early)));
    return early + count;
  }

 private:
  InputFile& file_;
  std::string start_;
};

class GzipSource : public Source {
 public:
  explicit GzipSource(std::unique_ptr<Source> packed) : packed_(std::move(packed)) {
    inflateInit2(&stream_, MAX_WBITS + 16);
  }
  ~GzipSource() override { inflateEnd(&stream_); }

  absl::StatusOr<size_t> Read(std::span<char> bytes) override {
    stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    stream_.avail_out = bytes.size();
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        ASSIGN_OR_RETURN(stream_.avail_in, packed_->Read(buffer_));
        stream_.next_in = reinterpret_cast<Bytef*>(buffer_.data());
      }
      // A gzip file may be several streams, one after another.
      if (is_between_streams_ && stream_.avail_in == 0) break;
      if (is_between_streams_) inflateReset(&stream_);
      const int result = inflate(&stream_, Z_NO_FLUSH);
      is_between_streams_ = result == Z_STREAM_END;
      if (result != Z_OK && result != Z_STREAM_END) {
        return InputError("the gzip data is damaged (",
                          stream_.msg == nullptr ? "it ends too early" : stream_.msg,
                          "). Copy or pack the file again.");
      }
    }
    return bytes.size() - stream_.avail_out;
  }

 private:
  std::unique_ptr<Source> packed_;
  // Small, so that the file's progress stays close to the text's.
  std::string buffer_ = std::string(kBufferBytes / 4, '\0');
  z_stream stream_{};
  bool is_between_streams_ = false;
};

class DecodingSource : public Source {
 public:
  DecodingSource(std::unique_ptr<Source> encoded, iconv_t converter, std::string encoding)
      : encoded_(std::move(encoded)), converter_(converter), encoding_(std::move(encoding)) {}
  ~DecodingSource() override { iconv_close(converter_); }

  absl::StatusOr<size_t> Read(std::span<char> bytes) override {
    size_t filled = Drain(decoded_, bytes);
    while (filled < bytes.size() && !has_ended_) {
      RETURN_IF_ERROR(DecodeMore());
      filled += Drain(decoded_, bytes.subspan(filled));
    }
    return filled;
  }

 private:
  absl::Status DecodeMore() {
    const size_t kept = undecoded_.size();
    undecoded_.resize(kept + kBufferBytes);
    ASSIGN_OR_RETURN(const size_t count, encoded_->Read(std::span(undecoded_).subspan(kept)));
    undecoded_.resize(kept + count);
    decoded_.resize(4 * undecoded_.size());
    char* in = undecoded_.data();
    char* out = decoded_.data();
    size_t in_left = undecoded_.size();
    size_t out_left = decoded_.size();
    const bool stopped = iconv(converter_, &in, &in_left, &out, &out_left) == size_t(-1);
    const bool is_invalid = stopped && (errno == EILSEQ || (errno == EINVAL && count == 0));
    undecoded_.erase(0, undecoded_.size() - in_left);
    decoded_.resize(decoded_.size() - out_left);
    line_ += std::ranges::count(decoded_, '\n');
    has_ended_ = count == 0 && undecoded_.empty();
    if (!is_invalid) return absl::OkStatus();
    return InputError("line ", line_, ": the bytes are not valid ", Printable(encoding_),
                      ". Name the file's encoding with --encoding.");
  }

  std::unique_ptr<Source> encoded_;
  iconv_t converter_;
  std::string encoding_;
  std::string undecoded_;
  std::string decoded_;
  size_t line_ = 1;
  bool has_ended_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> OpenText(InputFile& file, const std::string& encoding) {
  std::string start(2, '\0');
  ASSIGN_OR_RETURN(const size_t count, file.Read(start));
  start.resize(count);
  std::unique_ptr<Source> source = std::make_unique<PlainSource>(file, start);
  if (start == "\x1f\x8b") source = std::make_unique<GzipSource>(std::move(source));

  const std::string name = absl::AsciiStrToUpper(encoding);
  // Names such as Latin-1 and Python's utf_16_le are iconv's once their dashes are gone.
  const std::string bare = absl::StrReplaceAll(name, {{"-", ""}, {"_", ""}});
  if (name.empty() || bare == "UTF8" || bare == "UTF8SIG") return source;
  const auto unknown = reinterpret_cast<iconv_t>(-1);
  iconv_t converter = iconv_open("UTF-8", name.c_str());
  // GNU libiconv needs the dash after UTF.
  const std::string respelled = absl::StrReplaceAll(bare, {{"UTF", "UTF-"}});
  if (converter == unknown && !bare.empty()) converter = iconv_open("UTF-8", respelled.c_str());
  if (converter == unknown) {
    return InputError("--encoding ", Quote(encoding),
                      " is not known. Use a name that `iconv --list` prints, such as GBK, Latin-1, "
                      "Windows-1252 or UTF-16.");
  }
  return std::make_unique<DecodingSource>(std::move(source), converter, encoding);
}

}  // namespace tabserve::csv
