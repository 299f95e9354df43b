#include "tabserve/train/spec/scalars.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/spec/yaml.h"

namespace tabserve {
namespace {

using google::protobuf::EnumValueDescriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using spec::Node;

std::optional<bool> AsTruth(const Node& node) {
  const std::string word = absl::AsciiStrToLower(node.text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::optional<int64_t> AsInteger(const Node& node) {
  int64_t integer = 0;
  if (absl::SimpleAtoi(node.text(), &integer)) return integer;
  const std::optional<double> number = ParseNumber(node.text());
  if (!number || *number != std::trunc(*number) || std::abs(*number) > 0x1p53) return std::nullopt;
  return static_cast<int64_t>(*number);
}

const EnumValueDescriptor* AsWord(const Node& node, const FieldDescriptor& field) {
  const std::string word = IsNull(node) ? "NONE" : absl::AsciiStrToUpper(node.text());
  return field.enum_type()->FindValueByName(absl::StrReplaceAll(word, {{"-", "_"}}));
}

absl::Status CheckRange(double value, const Node& node, const FieldDescriptor& field,
                        absl::string_view what) {
  std::vector<std::string> bounds;
  bool within = true;
  const auto require = [&](const auto& option, absl::string_view words, auto holds) {
    if (!field.options().HasExtension(option)) return;
    const double bound = field.options().GetExtension(option);
    bounds.push_back(absl::StrCat(words, FormatNumber(bound)));
    within &= holds(value, bound);
  };
  require(spec::at_least, "at least ", std::greater_equal());
  require(spec::above, "above ", std::greater());
  require(spec::at_most, "at most ", std::less_equal());
  require(spec::below, "below ", std::less());
  if (within) return absl::OkStatus();
  return WrongValue(
      node, what, absl::StrCat(DescribeScalar(field), " that is ", absl::StrJoin(bounds, " and ")));
}

template <typename T>
using Setter = void (Reflection::*)(Message*, const FieldDescriptor*, T) const;

}  // namespace

bool IsNull(const Node& node) {
  return node.shape() == Node::EMPTY || (node.shape() == Node::PLAIN && node.text() == "None");
}

std::string WordOf(const EnumValueDescriptor& value) { return absl::AsciiStrToLower(value.name()); }

bool LooksLike(const Node& node, const FieldDescriptor& field) {
  if (node.shape() == Node::LIST || node.shape() == Node::MAP) return false;
  const bool is_plain = node.shape() == Node::PLAIN;
  int64_t integer = 0;
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      return node.shape() != Node::EMPTY;
    case FieldDescriptor::CPPTYPE_ENUM:
      return AsWord(node, field) != nullptr;
    case FieldDescriptor::CPPTYPE_BOOL:
      return is_plain && AsTruth(node).has_value();
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return is_plain && ParseNumber(node.text()).has_value();
    default:
      return is_plain && absl::SimpleAtoi(node.text(), &integer);
  }
}

std::string DescribeScalar(const FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      return "a text";
    case FieldDescriptor::CPPTYPE_BOOL:
      return "true or false";
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return "a number";
    case FieldDescriptor::CPPTYPE_ENUM: {
      std::string words;
      const int count = field.enum_type()->value_count();
      for (int i = 0; i < count; ++i) {
        if (i > 0) words += i + 1 == count ? " or " : ", ";
        words += WordOf(*field.enum_type()->value(i));
      }
      return words;
    }
    default:
      return "a whole number";
  }
}

absl::Status SetScalar(const Node& node, const FieldDescriptor& field, absl::string_view what,
                       Message& message) {
  const auto store = [&]<typename T>(Setter<T> set, Setter<T> add, std::type_identity_t<T> value) {
    (message.GetReflection()->*(field.is_repeated() ? add : set))(&message, &field, value);
    return absl::OkStatus();
  };
  if (!node.has_text()) return WrongValue(node, what, DescribeScalar(field));
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      return store.operator()<std::string>(&Reflection::SetString, &Reflection::AddString,
                                           node.text());
    case FieldDescriptor::CPPTYPE_BOOL:
      if (const std::optional<bool> truth = AsTruth(node)) {
        return store(&Reflection::SetBool, &Reflection::AddBool, *truth);
      }
      break;
    case FieldDescriptor::CPPTYPE_ENUM:
      if (const EnumValueDescriptor* word = AsWord(node, field)) {
        return store(&Reflection::SetEnum, &Reflection::AddEnum, word);
      }
      break;
    case FieldDescriptor::CPPTYPE_DOUBLE:
      if (const std::optional<double> number = ParseNumber(node.text())) {
        RETURN_IF_ERROR(CheckRange(*number, node, field, what));
        return store(&Reflection::SetDouble, &Reflection::AddDouble, *number);
      }
      break;
    case FieldDescriptor::CPPTYPE_INT32:
    case FieldDescriptor::CPPTYPE_INT64:
      if (const std::optional<int64_t> integer = AsInteger(node)) {
        RETURN_IF_ERROR(CheckRange(static_cast<double>(*integer), node, field, what));
        if (field.cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
          return store(&Reflection::SetInt64, &Reflection::AddInt64, *integer);
        }
        if (!std::in_range<int32_t>(*integer)) return WrongValue(node, what, "a smaller number");
        return store(&Reflection::SetInt32, &Reflection::AddInt32, static_cast<int32_t>(*integer));
      }
      break;
    default:
      return absl::InternalError(
          absl::StrCat(field.full_name(), " has a type that no setting may"));
  }
  return WrongValue(node, what, DescribeScalar(field));
}

absl::Status WrongValue(const Node& node, absl::string_view what, absl::string_view wanted) {
  return ErrorOnLine(node.line(), absl::StrCat(Quote(what), " takes ", wanted, ", but it is ",
                                               Quote(NodeText(node)), "."));
}

}  // namespace tabserve
