// promote, rollback and prune.
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/cli/gate.h"
#include "tabserve/cli/terminal.h"
#include "tabserve/cli/version_commands.h"
#include "tabserve/repository/rollout.h"

namespace tabserve::cli {
namespace {

std::string RoutingText(const Routing& routing) {
  std::string text = absl::StrCat("version ", routing.live, " live");
  if (routing.canary) {
    absl::StrAppend(&text, ", version ", routing.canary->version, " as a canary on ",
                    FormatNumber(routing.canary->percent), "% of requests");
  }
  if (routing.shadow) absl::StrAppend(&text, ", version ", *routing.shadow, " as a shadow");
  return text;
}

absl::Status PrintChange(const RoutingChange& change, bool as_json) {
  const Routing& now = change.after;
  if (!change.lost_columns.empty()) {
    PrintNotes({{absl::StrCat("no loaded version knows ", QuoteList(change.lost_columns),
                              " any more, so a request that has such a column will be refused.")}});
  }
  if (as_json) {
    Json json = {{"live", now.live}, {"previous", now.previous}};
    if (now.canary) {
      json["canary"] = {{"version", now.canary->version}, {"percent", now.canary->percent}};
    }
    if (now.shadow) json["shadow"] = *now.shadow;
    return PrintJson(json);
  }
  if (change.before == now) return Print(absl::StrCat("No change: ", RoutingText(now), ".\n"));
  return Print(absl::StrCat(change.before ? "Was: " + RoutingText(*change.before) + ".\n" : "",
                            "Now: ", RoutingText(now), ".\n"));
}

}  // namespace

absl::Status RunPromote(const VersionArguments& arguments) {
  Promotion promotion{.version = ParseVersion(arguments.version),
                      .canary_percent = arguments.canary_percent.value_or(0),
                      .force = arguments.force};
  if (!promotion.version && arguments.version != "latest") {
    return InputError("expected a version number or 'latest', not ", Quote(arguments.version), ".");
  }
  if (arguments.canary_percent) promotion.role = Promotion::kCanary;
  if (arguments.shadow) promotion.role = Promotion::kShadow;

  std::vector<Requirement> requirements;
  for (const std::string& text : arguments.requirements) {
    ASSIGN_OR_RETURN(requirements.emplace_back(), ParseRequirement(text));
  }
  if (requirements.empty() != arguments.data.empty()) {
    return InputError("--require and --data go together: a condition, and the rows to test it on.");
  }
  if (!requirements.empty()) {
    promotion.gate = [&](const LoadedArtifact& candidate, const LoadedArtifact* live) {
      return CheckGate(requirements, candidate, live, arguments.data, arguments.reading);
    };
  }
  ASSIGN_OR_RETURN(const RoutingChange change, Promote(arguments.model, promotion));
  return PrintChange(change, arguments.json);
}

absl::Status RunRollback(const VersionArguments& arguments) {
  ASSIGN_OR_RETURN(const RoutingChange change, RollBack(arguments.model));
  if (change.after.shadow) {
    PrintNotes({{absl::StrCat("version ", *change.after.shadow,
                              " stays as a shadow, so that callers may go on sending the columns "
                              "that it alone knows. Another rollback ends that.")}});
  }
  return PrintChange(change, arguments.json);
}

absl::Status RunPrune(const VersionArguments& arguments) {
  ASSIGN_OR_RETURN(const std::vector<VersionNumber> deleted,
                   Prune(arguments.model, arguments.keep));
  ASSIGN_OR_RETURN(const std::vector<VersionNumber> kept, ListVersions(arguments.model));
  if (arguments.json) return PrintJson({{"deleted", deleted}, {"kept", kept}});
  return Print(absl::StrCat("Deleted: ", deleted.empty() ? "none" : absl::StrJoin(deleted, ", "),
                            ".\nKept: ", absl::StrJoin(kept, ", "), ".\n"));
}

}  // namespace tabserve::cli
