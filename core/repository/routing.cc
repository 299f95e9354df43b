#include "tabserve/repository/routing.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "yaml-cpp/yaml.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {
namespace {

constexpr size_t kMaxRoutingBytes = 64 << 10;

template <typename... Pieces>
absl::Status ErrorAt(const YAML::Node& node, const Pieces&... pieces) {
  return InputError("line ", std::max(node.Mark().line, 0) + 1, ": ", pieces...);
}

bool IsGiven(const YAML::Node& node) { return node.IsDefined() && !node.IsNull(); }

// The first `required` of `keys` must be there, and nothing but `keys` may be.
absl::Status CheckKeys(const YAML::Node& map, const std::vector<std::string>& keys, int required) {
  if (!map.IsMap()) return ErrorAt(map, "expected the keys ", QuoteList(keys), ".");
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const std::string& key = entry.first.Scalar();
    if (std::ranges::find(keys, key) == keys.end()) {
      return ErrorAt(entry.first, "unknown key ", Quote(key), ".", DidYouMean(key, keys));
    }
    if (!seen.insert(key).second) return ErrorAt(entry.first, Quote(key), " is given twice.");
  }
  for (int i = 0; i < required; ++i) {
    if (!seen.contains(keys[i])) return ErrorAt(map, Quote(keys[i]), " is missing.");
  }
  return absl::OkStatus();
}

absl::StatusOr<VersionNumber> ToVersion(const YAML::Node& node) {
  if (const auto version = ParseVersion(node.Scalar())) return *version;
  return ErrorAt(node, "expected a version number, such as 3, but found ", Quote(node.Scalar()),
                 ".");
}

absl::StatusOr<Routing::Canary> ToCanary(const YAML::Node& node) {
  RETURN_IF_ERROR(CheckKeys(node, {"version", "percent"}, /*required=*/2));
  ASSIGN_OR_RETURN(const VersionNumber version, ToVersion(node["version"]));
  const std::optional<double> percent = ParseNumber(node["percent"].Scalar());
  if (!percent || *percent < 0 || *percent > 100) {
    return ErrorAt(node["percent"], "'percent' must be a number from 0 to 100, not ",
                   Quote(node["percent"].Scalar()), ".");
  }
  return Routing::Canary{version, *percent};
}

absl::StatusOr<Routing> ToRouting(const YAML::Node& root) {
  RETURN_IF_ERROR(CheckKeys(root, {"live", "previous", "canary", "shadow"}, /*required=*/1));
  Routing routing;
  ASSIGN_OR_RETURN(routing.live, ToVersion(root["live"]));
  if (const YAML::Node previous = root["previous"]; IsGiven(previous)) {
    if (!previous.IsSequence()) return ErrorAt(previous, "'previous' is a list, such as [1, 2].");
    for (const YAML::Node& version : previous) {
      ASSIGN_OR_RETURN(routing.previous.emplace_back(), ToVersion(version));
    }
  }
  if (IsGiven(root["canary"])) {
    ASSIGN_OR_RETURN(routing.canary, ToCanary(root["canary"]));
    if (routing.canary->version == routing.live) {
      return ErrorAt(root["canary"], "the live version cannot be the canary too.");
    }
  }
  if (IsGiven(root["shadow"])) {
    ASSIGN_OR_RETURN(routing.shadow, ToVersion(root["shadow"]));
    if (routing.shadow == routing.live) {
      return ErrorAt(root["shadow"], "the live version cannot be the shadow too.");
    }
  }
  return routing;
}

}  // namespace

std::vector<VersionNumber> Routing::Loaded() const {
  std::vector<VersionNumber> versions = {live};
  const auto add = [&](VersionNumber version) {
    if (std::ranges::count(versions, version) == 0) versions.push_back(version);
  };
  if (canary) add(canary->version);
  if (shadow) add(*shadow);
  if (!previous.empty()) add(previous.back());
  return versions;
}

absl::string_view Routing::RoleOf(VersionNumber version) const {
  if (version == live) return "live";
  if (canary && version == canary->version) return "canary";
  if (version == shadow) return "shadow";
  return std::ranges::count(previous, version) > 0 ? "previous" : "";
}

absl::StatusOr<Routing> ParseRouting(const std::string& yaml) {
  try {
    return ToRouting(YAML::Load(yaml));
  } catch (const YAML::Exception& error) {
    return InputError("line ", error.mark.line + 1, ": ", Printable(error.msg), ".");
  }
}

std::string FormatRouting(const Routing& routing) {
  std::string yaml = absl::StrCat("live: ", routing.live, "\nprevious: [",
                                  absl::StrJoin(routing.previous, ", "), "]\n");
  if (routing.canary) {
    absl::StrAppend(&yaml, "canary: {version: ", routing.canary->version,
                    ", percent: ", FormatNumber(routing.canary->percent), "}\n");
  }
  if (routing.shadow) absl::StrAppend(&yaml, "shadow: ", *routing.shadow, "\n");
  return yaml;
}

absl::StatusOr<Routing> ReadRouting(const std::string& model_folder) {
  // The versions are listed first. A writer adds the routing file before a second version, so a
  // reader that has seen two versions will find it.
  ASSIGN_OR_RETURN(const std::vector<VersionNumber> versions, RequireVersions(model_folder));
  if (const std::string path = RoutingPath(model_folder); PathExists(path)) {
    ASSIGN_OR_RETURN(const std::string yaml, ReadFile(path, kMaxRoutingBytes));
    return Within(path, ParseRouting(yaml));
  }
  if (versions.size() == 1) return Routing{.live = versions.front()};
  return absl::FailedPreconditionError(
      absl::StrCat(model_folder, " has ", versions.size(), " versions and no ", kRoutingFile,
                   " to say which is live. Run: tabserve promote ", model_folder, " VERSION"));
}

}  // namespace tabserve
