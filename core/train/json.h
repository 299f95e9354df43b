#pragma once

#include <string>

#include "nlohmann/json_fwd.hpp"

namespace google::protobuf {
class Message;
}

namespace tabserve {

// Keeps keys in the order in which they were added.
using Json = nlohmann::ordered_json;

// Numbers read back exactly. Bytes that are not UTF-8 are replaced. `indent` -1 gives one line.
std::string JsonText(const Json& json, int indent = 2);

enum class Defaults : bool { kLeftOut, kFilledIn };

// A settings message as it would be written in a spec. A spec::Node becomes the value that it
// spells.
Json SettingsJson(const google::protobuf::Message& settings,
                  Defaults defaults = Defaults::kFilledIn);

// Block-style YAML that reads back as the same spec.
std::string YamlText(const Json& json);

}  // namespace tabserve
