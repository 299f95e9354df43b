// Any bytes as an artifact file, and as the content of one whose checksum is right.
#include "tabserve/runtime/artifact/envelope.h"
#include "tabserve/server/models/version.h"
#include "tabserve/v1/artifact.pb.h"
#include "tests/fuzz/fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(data, data + size);
  tabserve::DecodeArtifact(bytes).IgnoreError();
  absl::StatusOr<tabserve::LoadedArtifact> loaded =
      tabserve::DecodeArtifact(tabserve::WrapInEnvelope(bytes));
  // Nearly any change fails the self-test, so it is made afresh, as a forger would.
  if (tabserve::fitted::Artifact artifact; !loaded.ok() && artifact.ParseFromString(bytes)) {
    const absl::StatusOr<std::string> sealed = tabserve::EncodeArtifact(artifact);
    if (sealed.ok()) loaded = tabserve::DecodeArtifact(*sealed);
  }
  if (loaded.ok()) tabserve::server::Version::Create("m", 1, *std::move(loaded), {}).IgnoreError();
  return 0;
}
