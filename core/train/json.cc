#include "tabserve/train/json.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/text.h"
#include "tabserve/train/spec/bind.h"
#include "tabserve/train/spec/scalars.h"

namespace tabserve {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using spec::Node;

Json NodeJson(const Node& node) {
  Json json = node.shape() == Node::LIST ? Json::array() : Json::object();
  for (const Node& item : node.items()) json.push_back(NodeJson(item));
  for (const Node::Entry& entry : node.entries()) json[entry.key()] = NodeJson(entry.value());
  if (node.shape() == Node::LIST || node.shape() == Node::MAP) return json;
  if (IsNull(node)) return nullptr;
  if (node.shape() == Node::QUOTED) return node.text();
  if (int64_t integer = 0; absl::SimpleAtoi(node.text(), &integer)) return integer;
  if (const std::optional<double> number = ParseNumber(node.text())) return *number;
  if (node.text() == "true" || node.text() == "false") return node.text() == "true";
  return node.text();
}

// `index` is -1 for a field that is not repeated.
Json ValueJson(const Message& message, const FieldDescriptor& field, int index, Defaults defaults) {
  const auto& reflection = *message.GetReflection();
#define TABSERVE_GET(Type)                           \
  (index < 0 ? reflection.Get##Type(message, &field) \
             : reflection.GetRepeated##Type(message, &field, index))
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return SettingsJson(TABSERVE_GET(Message), defaults);
    case FieldDescriptor::CPPTYPE_ENUM:
      return WordOf(*TABSERVE_GET(Enum));
    case FieldDescriptor::CPPTYPE_STRING:
      return TABSERVE_GET(String);
    case FieldDescriptor::CPPTYPE_BOOL:
      return TABSERVE_GET(Bool);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return TABSERVE_GET(Double);
    case FieldDescriptor::CPPTYPE_INT32:
      return TABSERVE_GET(Int32);
    default:
      return TABSERVE_GET(Int64);
  }
#undef TABSERVE_GET
}

Json FieldJson(const Message& message, const FieldDescriptor& field, Defaults defaults) {
  if (!field.is_repeated()) return ValueJson(message, field, -1, defaults);
  Json json = IsWrittenAsMap(field) ? Json::object() : Json::array();
  for (int i = 0; i < message.GetReflection()->FieldSize(message, &field); ++i) {
    Json value = ValueJson(message, field, i, defaults);
    if (json.is_array()) {
      json.push_back(std::move(value));
    } else {
      const Json& key = value["key"];
      json[key.is_string() ? key.get<std::string>() : key.dump()] = value["value"];
    }
  }
  return json;
}

std::string YamlScalar(const Json& json) {
  if (!json.is_string()) return json.dump();
  const auto& text = json.get_ref<const std::string&>();
  const std::string word = absl::AsciiStrToLower(text);
  const bool is_safe =
      !text.empty() && absl::ascii_isalpha(text[0]) && word != "null" && text != "None" &&
      std::ranges::all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  return is_safe ? text : JsonText(json);
}

std::string FlowYaml(const Json& json) {
  if (json.is_primitive()) return YamlScalar(json);
  std::vector<std::string> parts;
  for (const auto& [key, value] : json.items()) {
    parts.push_back(absl::StrCat(json.is_object() ? YamlScalar(key) + ": " : "", FlowYaml(value)));
  }
  const std::string joined = absl::StrJoin(parts, ", ");
  return json.is_object() ? "{" + joined + "}" : "[" + joined + "]";
}

// What follows a key's colon or an item's dash, through the end of its last line.
std::string BlockYaml(const Json& json, size_t indent, size_t column, bool follows_dash) {
  constexpr size_t kWidth = 100;
  const std::string flow = FlowYaml(json);
  if (json.is_primitive() || json.empty() || column + flow.size() < kWidth)
    return " " + flow + "\n";
  std::string text = follows_dash ? " " : "\n";
  for (const auto& [key, value] : json.items()) {
    const std::string lead = json.is_object() ? YamlScalar(key) + ":" : "-";
    absl::StrAppend(&text, std::string(text == " " ? 0 : indent, ' '), lead,
                    BlockYaml(value, indent + 2, indent + lead.size(), json.is_array()));
  }
  return text;
}

}  // namespace

std::string JsonText(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

Json SettingsJson(const Message& settings, Defaults defaults) {
  const auto& type = *settings.GetDescriptor();
  if (&type == Node::descriptor()) return NodeJson(static_cast<const Node&>(settings));
  const auto& reflection = *settings.GetReflection();
  Json json = Json::object();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    const bool is_set = field.is_repeated() ? reflection.FieldSize(settings, &field) > 0
                                            : reflection.HasField(settings, &field);
    if (IsWrittenByShape(type)) {
      if (is_set || type.field_count() == 1) return FieldJson(settings, field, defaults);
    } else if (is_set || (defaults == Defaults::kFilledIn && field.has_default_value() &&
                          field.containing_oneof() == nullptr)) {
      json[std::string(field.name())] = FieldJson(settings, field, defaults);
    }
  }
  if (IsWrittenByShape(type)) return nullptr;
  // A step with no settings and its default name is a bare word.
  if (type.oneof_decl_count() > 0 && json.size() == 2 && json.begin().key() == "name" &&
      json["name"] == std::prev(json.end()).key()) {
    json.erase("name");
    if (json.begin()->empty()) return json.begin().key();
  }
  return json;
}

std::string YamlText(const Json& json) {
  return BlockYaml(json, 0, /*column=*/100, /*follows_dash=*/false).substr(1);
}

}  // namespace tabserve
