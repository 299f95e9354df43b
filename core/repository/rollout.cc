#include "tabserve/repository/rollout.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_join.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/repository/compatibility.h"
#include "tabserve/repository/writer.h"

namespace tabserve {
namespace {

constexpr size_t kMostChangesListed = 20;

// Loads each version of a model at most once.
class Shelf {
 public:
  explicit Shelf(std::string folder) : folder_(std::move(folder)) {}

  const absl::StatusOr<LoadedArtifact>& Load(VersionNumber version) {
    const auto [entry, is_new] = artifacts_.try_emplace(version);
    if (is_new) entry->second = LoadArtifact(ArtifactPath(folder_, version));
    return entry->second;
  }

  // Of the versions that a server would hold, with `answering` first.
  std::vector<const Contract*> Contracts(VersionNumber answering, const Routing& routing) {
    std::vector<VersionNumber> versions = routing.Loaded();
    versions.insert(versions.begin(), answering);
    std::vector<const Contract*> contracts;
    for (const VersionNumber version : versions) {
      if (Load(version).ok()) contracts.push_back(&Load(version)->predictor.contract());
    }
    return contracts;
  }

  // The columns that callers may send under one routing and not under the next.
  std::vector<std::string> LostColumns(const Routing& before, const Routing& after) {
    if (!Load(after.live).ok()) return {};
    return ColumnsNoLongerAccepted(Contracts(before.live, before), Contracts(after.live, after));
  }

 private:
  std::string folder_;
  std::map<VersionNumber, absl::StatusOr<LoadedArtifact>> artifacts_;
};

// Checks first, so that a mistyped folder is not left with a lock file in it.
absl::StatusOr<ModelWriter> LockModel(const std::string& folder) {
  RETURN_IF_ERROR(RequireVersions(folder).status());
  return ModelWriter::Lock(folder);
}

absl::StatusOr<Routing> ReadRoutingToChange(const std::string& folder) {
  absl::StatusOr<Routing> routing = ReadRouting(folder);
  if (!absl::IsInvalidArgument(routing.status())) return routing;
  return InputError(routing.status().message(),
                    " Correct the file, or replace it with: tabserve promote ", folder,
                    " VERSION --force");
}

absl::StatusOr<VersionNumber> Choose(std::span<const VersionNumber> versions,
                                     std::optional<VersionNumber> wanted) {
  if (!wanted) return versions.back();
  if (std::ranges::binary_search(versions, *wanted)) return *wanted;
  return absl::NotFoundError(
      absl::StrCat("there is no version ", *wanted, ". The latest is ", versions.back(), "."));
}

absl::StatusOr<Routing> Promoted(Routing routing, VersionNumber version,
                                 const Promotion& promotion) {
  if (promotion.role == Promotion::kLive) {
    if (version == routing.live) return routing;
    routing.previous.push_back(routing.live);
    const size_t kept = std::min(routing.previous.size(), kMaxPrevious);
    return Routing{version, {routing.previous.end() - kept, routing.previous.end()}};
  }
  if (version == routing.live) {
    // So that a scheduled retraining works on its first run, whose version is live at once.
    if (!promotion.version) return routing;
    return InputError("version ", version, " is live, so it cannot be a canary or a shadow too.");
  }
  if (promotion.role == Promotion::kShadow) {
    if (routing.canary && routing.canary->version == version) routing.canary.reset();
    routing.shadow = version;
    return routing;
  }
  if (!(promotion.canary_percent >= 0 && promotion.canary_percent <= 100)) {
    return InputError("a canary takes from 0 to 100 percent, not ", promotion.canary_percent, ".");
  }
  if (routing.shadow == version) routing.shadow.reset();
  routing.canary = {version, promotion.canary_percent};
  return routing;
}

absl::Status CheckCallers(Shelf& shelf, VersionNumber version, const Routing& before,
                          const Routing& after) {
  const absl::StatusOr<LoadedArtifact>& live = shelf.Load(before.live);
  if (!live.ok()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "there is no telling whether today's callers would break: ", live.status().message(),
        " Add --force to go ahead."));
  }
  std::vector<std::string> changes =
      BreakingChanges(live->predictor, shelf.Load(version)->predictor);
  const std::vector<std::string> lost = ColumnsNoLongerAccepted(
      shelf.Contracts(before.live, before), shelf.Contracts(version, after));
  if (!lost.empty()) changes.push_back("no loaded version would know " + QuoteList(lost));
  if (changes.empty()) return absl::OkStatus();
  if (const size_t count = changes.size(); count > kMostChangesListed) {
    changes.resize(kMostChangesListed);
    changes.push_back(absl::StrCat("and ", count - kMostChangesListed, " more"));
  }
  return absl::FailedPreconditionError(
      absl::StrCat("version ", version, " would break the callers of version ", before.live,
                   ":\n  ", absl::StrJoin(changes, "\n  "),
                   "\nTry it with --shadow, update the callers, then promote it with --force."));
}

}  // namespace

absl::StatusOr<RoutingChange> Promote(const std::string& model_folder, const Promotion& promotion) {
  ASSIGN_OR_RETURN(const ModelWriter writer, LockModel(model_folder));
  ASSIGN_OR_RETURN(const std::vector<VersionNumber> versions, RequireVersions(model_folder));
  ASSIGN_OR_RETURN(const VersionNumber version,
                   Within(model_folder, Choose(versions, promotion.version)));
  Shelf shelf(model_folder);
  RETURN_IF_ERROR(shelf.Load(version).status());

  RoutingChange change{.after = {.live = version}};
  const LoadedArtifact* live = nullptr;
  const absl::StatusOr<Routing> routing = ReadRoutingToChange(model_folder);
  const bool may_start_anew = promotion.role == Promotion::kLive &&
                              (!PathExists(RoutingPath(model_folder)) ||
                               (promotion.force && absl::IsInvalidArgument(routing.status())));
  if (routing.ok() || !may_start_anew) {
    ASSIGN_OR_RETURN(const Routing before, routing);
    ASSIGN_OR_RETURN(change.after, Promoted(before, version, promotion));
    change.before = before;
    if (!promotion.force && promotion.role != Promotion::kShadow) {
      RETURN_IF_ERROR(CheckCallers(shelf, version, before, change.after));
    }
    change.lost_columns = shelf.LostColumns(before, change.after);
    if (promotion.gate && shelf.Load(before.live).ok()) live = &*shelf.Load(before.live);
  }
  if (promotion.gate) RETURN_IF_ERROR(promotion.gate(*shelf.Load(version), live));
  RETURN_IF_ERROR(writer.WriteRouting(change.after));
  return change;
}

absl::StatusOr<RoutingChange> RollBack(const std::string& model_folder) {
  ASSIGN_OR_RETURN(const ModelWriter writer, LockModel(model_folder));
  ASSIGN_OR_RETURN(const Routing before, ReadRoutingToChange(model_folder));
  Shelf shelf(model_folder);
  Routing after{before.live, before.previous};
  if (after == before) {
    if (after.previous.empty()) {
      return absl::FailedPreconditionError(
          absl::StrCat(model_folder, " has nothing to roll back: version ", before.live,
                       " is live, with no canary, shadow or previous version."));
    }
    after.live = after.previous.back();
    after.previous.pop_back();
    RETURN_IF_ERROR(Within(absl::StrCat("cannot roll back to version ", after.live),
                           shelf.Load(after.live).status()));
  }
  // Callers that were updated to send a new column would otherwise all be refused.
  if (before.canary || !before.shadow) {
    Routing gentler = after;
    gentler.shadow = before.canary ? before.canary->version : before.live;
    if (shelf.LostColumns(before, gentler) != shelf.LostColumns(before, after)) after = gentler;
  }
  RETURN_IF_ERROR(writer.WriteRouting(after));
  return RoutingChange{before, after, shelf.LostColumns(before, after)};
}

absl::StatusOr<std::vector<VersionNumber>> Prune(const std::string& model_folder, size_t keep) {
  ASSIGN_OR_RETURN(const ModelWriter writer, LockModel(model_folder));
  ASSIGN_OR_RETURN(const Routing routing, ReadRouting(model_folder));
  ASSIGN_OR_RETURN(std::vector<VersionNumber> doomed, ListVersions(model_folder));
  doomed.resize(doomed.size() - std::min(doomed.size(), keep));
  std::erase_if(doomed, [&](VersionNumber version) { return !routing.RoleOf(version).empty(); });
  for (const VersionNumber version : doomed) RETURN_IF_ERROR(writer.RemoveVersion(version));
  return doomed;
}

}  // namespace tabserve
