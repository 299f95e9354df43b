#include "tabserve/train/spec/bind.h"

#include <string>
#include <vector>

#include "absl/strings/str_join.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/spec/familiar_names.h"
#include "tabserve/train/spec/scalars.h"
#include "tabserve/train/spec/yaml.h"

namespace tabserve {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using spec::Node;

absl::Status BindAs(const Node& node, const FieldDescriptor& field, absl::string_view what,
                    Message& message);

const FieldDescriptor* FormThatFits(const Node& node, const Descriptor& type);

bool ValueFits(const Node& node, const FieldDescriptor& field) {
  const Descriptor* type = field.message_type();
  if (type == nullptr) return LooksLike(node, field);
  if (IsWrittenByShape(*type)) return FormThatFits(node, *type) != nullptr;
  return node.shape() == Node::MAP || type == Node::descriptor() || type->oneof_decl_count() > 0;
}

bool Fits(const Node& node, const FieldDescriptor& field) {
  if (IsWrittenAsMap(field)) return node.shape() == Node::MAP;
  if (!field.is_repeated()) {
    const Descriptor* type = field.message_type();
    const bool needs_map = type != nullptr && !IsWrittenByShape(*type);
    return needs_map ? node.shape() == Node::MAP : ValueFits(node, field);
  }
  // The first item tells a list of numbers from a list of lists.
  const bool is_of_texts = field.cpp_type() == FieldDescriptor::CPPTYPE_STRING;
  return node.shape() == Node::LIST && (node.items().empty() || ValueFits(node.items(0), field) ||
                                        (is_of_texts && node.items(0).has_text()));
}

const FieldDescriptor* FormThatFits(const Node& node, const Descriptor& type) {
  for (int i = 0; i < type.field_count(); ++i) {
    if (Fits(node, *type.field(i))) return type.field(i);
  }
  return nullptr;
}

absl::Status BindByShape(const Node& node, absl::string_view what, Message& message) {
  const Descriptor& type = *message.GetDescriptor();
  const FieldDescriptor* form = type.field_count() == 1 ? type.field(0) : FormThatFits(node, type);
  if (form != nullptr) return BindAs(node, *form, what, message);
  std::vector<std::string> forms;
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    if (field.is_repeated() && !IsWrittenAsMap(field)) {
      forms.emplace_back("a list");
    } else {
      forms.push_back(field.message_type() != nullptr ? "a map" : DescribeScalar(field));
    }
  }
  return WrongValue(node, what, absl::StrJoin(forms, ", or "));
}

absl::Status BindKey(absl::string_view key, const Node& value, int line, absl::string_view what,
                     Message& message) {
  ASSIGN_OR_RETURN(const FieldDescriptor* field,
                   FindSetting(*message.GetDescriptor(), key, what, line));
  if (const auto* choice = field->containing_oneof()) {
    if (const auto* other = message.GetReflection()->GetOneofFieldDescriptor(message, choice)) {
      return ErrorOnLine(line, absl::StrCat(Quote(other->name()), " and ", Quote(key),
                                            " cannot go together. If these are two steps, give "
                                            "each its own '-'."));
    }
  }
  return BindField(value, *field, message);
}

// Sets a single field, or appends one value to a repeated one.
absl::Status BindValue(const Node& node, const FieldDescriptor& field, absl::string_view what,
                       Message& message) {
  if (field.message_type() == nullptr) return SetScalar(node, field, what, message);
  const auto* reflection = message.GetReflection();
  Message& inner = field.is_repeated() ? *reflection->AddMessage(&message, &field)
                                       : *reflection->MutableMessage(&message, &field);
  RETURN_IF_ERROR(BindMessage(node, what, inner));
  return CheckNeeded(inner, what, node.line());
}

bool NullIsAValue(const Node& node, const FieldDescriptor& field) {
  if (field.is_repeated()) return false;
  const Descriptor* type = field.message_type();
  // This also lets a column or a class be called None.
  if (type == nullptr) return LooksLike(node, field);
  // `- standard_scaler:` still chooses that step.
  if (field.containing_oneof() != nullptr) return true;
  return IsWrittenByShape(*type) && FormThatFits(node, *type) != nullptr;
}

absl::Status BindAs(const Node& node, const FieldDescriptor& field, absl::string_view what,
                    Message& message) {
  message.GetReflection()->ClearField(&message, &field);
  if (IsNull(node) && !NullIsAValue(node, field)) return absl::OkStatus();
  if (IsWrittenAsMap(field)) {
    if (node.shape() != Node::MAP) return WrongValue(node, what, "a map, as in {name: value}");
    const auto* reflection = message.GetReflection();
    for (const Node::Entry& entry : node.entries()) {
      Message& pair = *reflection->AddMessage(&message, &field);
      const Descriptor& type = *pair.GetDescriptor();
      RETURN_IF_ERROR(BindValue(PlainNode(entry.key()), *type.field(0), what, pair));
      RETURN_IF_ERROR(BindAs(entry.value(), *type.field(1), entry.key(), pair));
      if (IsNull(entry.value()) && !NullIsAValue(entry.value(), *type.field(1))) {
        return ErrorOnLine(entry.line(), absl::StrCat(Quote(entry.key()), " has no value."));
      }
    }
    return absl::OkStatus();
  }
  // A list of one may be written as its item alone.
  if (!field.is_repeated() || node.shape() != Node::LIST)
    return BindValue(node, field, what, message);
  for (const Node& item : node.items()) RETURN_IF_ERROR(BindValue(item, field, what, message));
  return absl::OkStatus();
}

std::vector<std::string> KeysOf(const Descriptor& type) {
  std::vector<std::string> keys;
  for (int i = 0; i < type.field_count(); ++i) keys.emplace_back(type.field(i)->name());
  return keys;
}

}  // namespace

absl::Status BindMessage(const Node& node, absl::string_view what, Message& message) {
  const Descriptor& type = *message.GetDescriptor();
  if (&type == Node::descriptor()) {
    message.CopyFrom(node);
    return absl::OkStatus();
  }
  if (IsWrittenByShape(type)) return BindByShape(node, what, message);
  if (IsNull(node)) return absl::OkStatus();
  if (node.has_text() && type.oneof_decl_count() > 0) {
    Node nothing;
    nothing.set_line(node.line());
    return BindKey(node.text(), nothing, node.line(), what, message);
  }
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    if (field.options().GetExtension(spec::stands_alone) && LooksLike(node, field)) {
      return BindAs(node, field, what, message);
    }
  }
  if (node.shape() != Node::MAP) return WrongValue(node, what, "settings, as in {key: value}");
  for (const Node::Entry& entry : node.entries()) {
    RETURN_IF_ERROR(BindKey(entry.key(), entry.value(), entry.line(), what, message));
  }
  return absl::OkStatus();
}

absl::Status BindField(const Node& node, const FieldDescriptor& field, Message& message) {
  return BindAs(node, field, field.name(), message);
}

absl::Status BindEntry(absl::string_view key, const Node& value, const FieldDescriptor& field,
                       Message& message) {
  const auto* reflection = message.GetReflection();
  const Descriptor& type = *field.message_type();
  for (int i = 0; i < reflection->FieldSize(message, &field); ++i) {
    Message& pair = *reflection->MutableRepeatedMessage(&message, &field, i);
    if (pair.GetReflection()->GetString(pair, type.field(0)) == key) {
      return BindAs(value, *type.field(1), key, pair);
    }
  }
  Message& pair = *reflection->AddMessage(&message, &field);
  RETURN_IF_ERROR(BindValue(PlainNode(key), *type.field(0), key, pair));
  return BindAs(value, *type.field(1), key, pair);
}

std::string AdviceOnKey(const Descriptor& type, absl::string_view key) {
  const std::vector<std::string> keys = KeysOf(type);
  const std::string advice = AdviceOnFamiliarName(key, keys);
  return advice.empty() ? DidYouMean(key, keys) : advice;
}

absl::StatusOr<const FieldDescriptor*> FindSetting(const Descriptor& type, absl::string_view key,
                                                   absl::string_view what, int line) {
  if (const FieldDescriptor* field = type.FindFieldByName(std::string(key))) return field;
  std::string advice = AdviceOnKey(type, key);
  if (advice.empty()) {
    const std::vector<std::string> keys = KeysOf(type);
    advice = keys.empty() ? " It has no settings."
                          : absl::StrCat(" It takes: ", absl::StrJoin(keys, ", "), ".");
  }
  return ErrorOnLine(line, absl::StrCat(Quote(key), " is not known in ", what, ".", advice));
}

absl::Status CheckNeeded(const Message& message, absl::string_view what, int line) {
  const Descriptor& type = *message.GetDescriptor();
  const auto* reflection = message.GetReflection();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (!field->options().GetExtension(spec::needed)) continue;
    if (field->is_repeated() ? reflection->FieldSize(message, field) == 0
                             : !reflection->HasField(message, field)) {
      return ErrorOnLine(line, absl::StrCat(what, " needs ", Quote(field->name()), "."));
    }
  }
  return absl::OkStatus();
}

bool IsWrittenAsMap(const FieldDescriptor& field) {
  const Descriptor* type = field.message_type();
  return field.is_repeated() && type != nullptr && type->field_count() == 2 &&
         type->field(0)->name() == "key" && type->field(1)->name() == "value";
}

bool IsWrittenByShape(const Descriptor& type) {
  return type.options().GetExtension(spec::by_shape);
}

}  // namespace tabserve
