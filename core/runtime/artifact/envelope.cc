#include "tabserve/runtime/artifact/envelope.h"

#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"

#include "tabserve/base/sha256.h"
#include "tabserve/base/text.h"

namespace tabserve {
namespace {

constexpr absl::string_view kMagic = "TABSERVE";
// The magic and the format version.
constexpr size_t kPreambleBytes = kMagic.size() + sizeof(uint32_t);
constexpr size_t kChecksumBytes = 32;
constexpr size_t kHeaderBytes = kPreambleBytes + kChecksumBytes;

absl::Status DamageError(absl::string_view symptom) {
  return absl::DataLossError(absl::StrCat("the artifact is damaged or incomplete: ", symptom,
                                          ". Copy it again from its source."));
}

}  // namespace

std::string WrapInEnvelope(absl::string_view payload, uint32_t format) {
  std::string preamble(kMagic);
  preamble.resize(kPreambleBytes);
  std::ignore = google::protobuf::io::CodedOutputStream::WriteLittleEndian32ToArray(
      format, reinterpret_cast<uint8_t*>(preamble.data() + kMagic.size()));
  return absl::StrCat(preamble, Sha256({preamble, payload}), payload);
}

absl::StatusOr<absl::string_view> OpenEnvelope(absl::string_view file) {
  if (!absl::StartsWith(kMagic, file.substr(0, kMagic.size()))) {
    return absl::DataLossError(
        absl::StrCat("this is not a tabserve artifact: it does not start with ", kMagic, "."));
  }
  if (file.size() < kHeaderBytes) {
    return DamageError(absl::StrCat("it ends after ", Counted(file.size(), "byte")));
  }
  uint32_t format = 0;
  std::ignore = google::protobuf::io::CodedInputStream::ReadLittleEndian32FromArray(
      reinterpret_cast<const uint8_t*>(file.data() + kMagic.size()), &format);
  // Before the checksum, which another format may compute in another way.
  if (format > kArtifactFormat) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the artifact has format version ", format, ", but this tabserve reads format version ",
        kArtifactFormat, ". A newer tabserve is needed."));
  }
  if (format != kArtifactFormat) return DamageError("its format version is 0");

  const absl::string_view payload = file.substr(kHeaderBytes);
  if (Sha256({file.substr(0, kPreambleBytes), payload}) !=
      file.substr(kPreambleBytes, kChecksumBytes)) {
    return DamageError("its checksum does not match its content");
  }
  return payload;
}

}  // namespace tabserve
