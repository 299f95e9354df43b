#include "tabserve/runtime/artifact/artifact.h"

#include <vector>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"

#include "tabserve/base/files.h"
#include "tabserve/base/sha256.h"
#include "tabserve/base/status.h"
#include "tabserve/runtime/artifact/envelope.h"
#include "tabserve/runtime/artifact/self_test.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

absl::Status TooNewError(absl::string_view what, int number, absl::string_view place) {
  return absl::FailedPreconditionError(
      absl::StrCat("the artifact uses something that this tabserve does not know (", what, " ",
                   number, " of ", place, "). A newer tabserve is needed."));
}

absl::Status CheckAllKnown(const Message& message);

// `index` is ignored unless the field is repeated.
absl::Status CheckValueKnown(const Message& message, const FieldDescriptor* field, int index) {
  const auto& reflection = *message.GetReflection();
  if (field->message_type() != nullptr) {
    return CheckAllKnown(field->is_repeated() ? reflection.GetRepeatedMessage(message, field, index)
                                              : reflection.GetMessage(message, field));
  }
  const int value = field->is_repeated() ? reflection.GetRepeatedEnumValue(message, field, index)
                                         : reflection.GetEnumValue(message, field);
  if (field->enum_type()->FindValueByNumber(value) != nullptr) return absl::OkStatus();
  return TooNewError("value", value, field->full_name());
}

// Protobuf skips what it does not know. In a pipeline, that would silently change the answers.
absl::Status CheckAllKnown(const Message& message) {
  const auto& reflection = *message.GetReflection();
  if (const auto& unknown = reflection.GetUnknownFields(message); !unknown.empty()) {
    return TooNewError("field", unknown.field(0).number(), message.GetDescriptor()->full_name());
  }
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr && field->enum_type() == nullptr) continue;
    const int count = field->is_repeated() ? reflection.FieldSize(message, field) : 1;
    for (int i = 0; i < count; ++i) RETURN_IF_ERROR(CheckValueKnown(message, field, i));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> SerializeDeterministically(const Message& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    if (!message.SerializeToCodedStream(&stream)) {
      return absl::InternalError("the model could not be serialized.");
    }
  }
  return bytes;
}

}  // namespace

absl::StatusOr<LoadedArtifact> DecodeArtifact(absl::string_view bytes) {
  ASSIGN_OR_RETURN(const absl::string_view payload, OpenEnvelope(bytes));
  auto contents = std::make_shared<fitted::Artifact>();
  if (bytes.size() > kMaxArtifactBytes ||
      !contents->ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return absl::DataLossError("the artifact is not valid: its content cannot be parsed.");
  }
  RETURN_IF_ERROR(CheckAllKnown(contents->pipeline()));
  ASSIGN_OR_RETURN(Predictor predictor,
                   Within("the artifact is not valid", Predictor::Create(contents->pipeline())));
  RETURN_IF_ERROR(
      Within("the artifact fails its self-test", RunSelfTest(contents->self_test(), predictor)));
  return LoadedArtifact{std::move(contents), std::move(predictor), Sha256Hex(bytes)};
}

absl::StatusOr<LoadedArtifact> LoadArtifact(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxArtifactBytes));
  return Within(path, DecodeArtifact(bytes));
}

absl::StatusOr<std::string> EncodeArtifact(fitted::Artifact& artifact) {
  ASSIGN_OR_RETURN(const Predictor predictor, Predictor::Create(artifact.pipeline()));
  *artifact.mutable_self_test() = MakeSelfTest(artifact.pipeline().contract(), predictor);
  const size_t size = WrapInEnvelope("").size() + artifact.ByteSizeLong();
  if (size > kMaxArtifactBytes) {
    return InputError("the model takes ", size,
                      " bytes, and an artifact cannot pass 2 GiB. Train a smaller model.");
  }
  ASSIGN_OR_RETURN(const std::string payload, SerializeDeterministically(artifact));
  return WrapInEnvelope(payload);
}

}  // namespace tabserve
