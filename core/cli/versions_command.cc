#include <algorithm>
#include <utility>

#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text_table.h"
#include "tabserve/cli/terminal.h"
#include "tabserve/cli/version_commands.h"
#include "tabserve/report/summary.h"
#include "tabserve/repository/routing.h"
#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/train/seal/metadata.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve::cli {
namespace {

// The value under a path of keys, or null. Metadata is a file that anyone may have edited.
Json Dig(const Json& json, std::initializer_list<std::string> keys) {
  const Json* place = &json;
  for (const std::string& key : keys) place = &At(*place, key);
  return *place;
}

std::string Cell(const Json& value) { return value.is_null() ? "" : ValueText(value); }

// From metadata.json, or from the artifact's own lineage if that was not copied with it.
absl::StatusOr<Json> ReadMetadata(const std::string& model_folder, VersionNumber version) {
  const auto text = ReadFile(VersionFolder(model_folder, version) + "/" + kMetadataFile, 256 << 20);
  Json json = Json::parse(text.value_or(""), nullptr, /*allow_exceptions=*/false);
  if (json.is_object()) return json;
  ASSIGN_OR_RETURN(const LoadedArtifact artifact,
                   LoadArtifact(ArtifactPath(model_folder, version)));
  json = LineageOf(*artifact.contents);
  json["sha256"] = artifact.sha256;
  return json;
}

// The settings of a spec, each under a short path such as "pipeline.num.simple_imputer.strategy".
void Flatten(const Json& json, const std::string& path, Json& flat) {
  const bool has_parts =
      !json.empty() && (json.is_object() || (json.is_array() && json[0].is_object()));
  if (!has_parts) {
    std::string unique = path;
    for (int repeat = 2; flat.contains(unique); ++repeat) unique = absl::StrCat(path, "#", repeat);
    flat[unique] = json;
    return;
  }
  for (const auto& [key, value] : json.items()) {
    if (key == "name") continue;
    const std::string part = json.is_array() ? Cell(Dig(value, {"name"})) : key;
    const bool is_silent = part.empty() || part == "steps" || part == "column_transformer";
    Flatten(value, is_silent ? path : absl::StrCat(path, path.empty() ? "" : ".", part), flat);
  }
}

// The settings in which `spec` departs from `earlier`, leaving out what has a column of its own.
// One that is gone is null.
Json Changes(const Json& earlier, const Json& spec) {
  Json before = Json::object(), after = Json::object(), changes = Json::object();
  if (!earlier.is_object() || !spec.is_object()) return changes;
  Flatten(earlier, "", before);
  Flatten(spec, "", after);
  for (const Json* side : {&after, &before}) {
    for (const auto& [path, value] : side->items()) {
      if (Dig(before, {path}) != Dig(after, {path})) changes[path] = Dig(after, {path});
    }
  }
  for (const char* path : {"seed", "data", "data.version", "data.path", "holdout.path"})
    changes.erase(path);
  return changes;
}

void AddSettings(const std::string& version, const std::string& verb, const Json& settings,
                 TextTable& table) {
  constexpr size_t kMostShown = 5;
  size_t shown = 0;
  for (const auto& [path, value] : settings.items()) {
    if (shown++ == kMostShown) {
      return table.AddRow(
          {version, verb, absl::StrCat(settings.size() - kMostShown, " more: see --json")});
    }
    table.AddRow({version, verb, absl::StrCat(path, "=", JsonText(value, -1))});
  }
}

std::string VersionsText(const Json& versions) {
  std::vector<std::string> scores;
  for (const Json& version : versions) {
    const std::string score = Cell(version["selecting_score"]);
    if (!score.empty() && std::ranges::count(scores, score) == 0) scores.push_back(score);
  }
  std::vector<std::string> cells = {"version", "role", "model", "data", "rows", "seed"};
  for (const std::string& score : scores)
    cells.insert(cells.end(), {"cv " + score, "test " + score});
  TextTable table(4), parameters(3);
  table.AddRow(cells);
  for (const Json& version : versions) {
    const Json label = Dig(version, {"data", "version"});
    cells = {Cell(version["version"]),
             Cell(version["role"]),
             Cell(version["model"]),
             label.is_null() ? Cell(Dig(version, {"data", "sha256"})).substr(0, 8) : Cell(label),
             Cell(Dig(version, {"data", "rows"})),
             Cell(version["seed"])};
    for (const std::string& score : scores) {
      cells.push_back(Cell(Dig(version, {"cv", score, "mean"})));
      cells.push_back(Cell(Dig(version, {"test", score})));
    }
    table.AddRow(cells);
    AddSettings(cells[0], "changed", version["changes"], parameters);
    AddSettings(cells[0], "chose", version["best_params"], parameters);
  }
  const std::string details = parameters.Render();
  return absl::StrCat(table.Render(), details.empty() ? "" : "\n", details);
}

}  // namespace

absl::Status RunVersions(const VersionArguments& arguments) {
  ASSIGN_OR_RETURN(const std::vector<VersionNumber> numbers, RequireVersions(arguments.model));
  // This is where one looks when the routing or a version is broken, so neither stops it.
  std::vector<std::string> notes;
  const absl::StatusOr<Routing> routing = ReadRouting(arguments.model);
  if (!routing.ok()) notes.emplace_back(routing.status().message());
  Json versions = Json::array(), earlier_spec;
  for (const VersionNumber number : numbers) {
    const absl::StatusOr<Json> read = ReadMetadata(arguments.model, number);
    if (!read.ok()) notes.emplace_back(read.status().message());
    const Json metadata = read.value_or(Json());
    const std::string role(routing.ok() ? routing->RoleOf(number) : "");
    Json& version = versions.emplace_back(Json{{"version", number},
                                               {"role", role.empty() ? Json() : Json(role)},
                                               {"seed", Dig(metadata, {"spec", "seed"})}});
    for (const char* key :
         {"sha256", "model", "data", "best_params", "selecting_score", "cv", "test"}) {
      version[key] = Dig(metadata, {key});
    }
    const Json spec = Dig(metadata, {"spec"});
    version["changes"] = Changes(std::exchange(earlier_spec, spec), spec);
  }
  PrintNotes(notes);
  return arguments.json ? PrintJson({{"versions", versions}}) : Print(VersionsText(versions));
}

}  // namespace tabserve::cli
