#include "tabserve/server/models/model_loader.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/server/log.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve::server {
namespace {

// A file that has not changed may still load later, if the machine was at fault.
constexpr auto kRetryDelay = std::chrono::seconds(30);

std::string FolderName(const std::filesystem::path& folder) {
  std::error_code ignored;
  return (std::filesystem::absolute(folder, ignored) / "")
      .lexically_normal()
      .parent_path()
      .filename();
}

}  // namespace

ModelLoader::ModelLoader(ModelSource source, const WatchOptions& options)
    : source_(std::move(source)),
      options_(options),
      name_(source_.is_artifact ? "" : FolderName(source_.path)) {}

ModelLoader::Fingerprint ModelLoader::FingerprintOf(const std::string& path) {
  struct stat file{};
  stat(path.c_str(), &file);
  return {static_cast<int64_t>(file.st_ino), file.st_size, file.st_ctim.tv_sec,
          file.st_ctim.tv_nsec};
}

absl::StatusOr<Routing> ModelLoader::WantedRouting() const {
  if (!source_.is_artifact) return ReadRouting(source_.path);
  const std::string folder = FolderName(std::filesystem::path(source_.path) / "..");
  return Routing{.live = ParseVersion(folder).value_or(1)};
}

absl::Status ModelLoader::Refresh() {
  const absl::StatusOr<Routing> routing = WantedRouting();
  if (std::exchange(routing_status_, routing.status()) != routing.status()) Report(routing_status_);
  RETURN_IF_ERROR(routing_status_);

  const Slot& live = Update(routing->live);
  if (!live.version) return live.status;
  // The others are extras: the live version serves on without one that does not load.
  Model::Roles roles{.live = live.version};
  if (routing->canary) roles.canary = Update(routing->canary->version).version;
  if (roles.canary) roles.canary_percent = routing->canary->percent;
  if (routing->shadow) roles.shadow = Update(*routing->shadow).version;
  if (!routing->previous.empty()) roles.previous = Update(routing->previous.back()).version;
  const std::vector<VersionNumber> wanted = routing->Loaded();
  std::erase_if(slots_,
                [&](const auto& entry) { return std::ranges::count(wanted, entry.first) == 0; });
  if (!model_ || model_->roles() != roles) Adopt(std::move(roles));
  return live.status;
}

bool ModelLoader::is_failing() const {
  return !routing_status_.ok() ||
         std::ranges::any_of(slots_, [](const auto& entry) { return !entry.second.status.ok(); });
}

const ModelLoader::Slot& ModelLoader::Update(VersionNumber number) {
  const std::string path = source_.is_artifact ? source_.path : ArtifactPath(source_.path, number);
  Slot& slot = slots_[number];
  // Taken before the file is read, so that a write in between is noticed next time.
  const Fingerprint fingerprint = FingerprintOf(path);
  const bool changed = slot.tried == Clock::time_point() || fingerprint != slot.fingerprint;
  if (!changed && (slot.status.ok() || Clock::now() < slot.tried + kRetryDelay)) return slot;
  slot.fingerprint = fingerprint;
  slot.tried = Clock::now();
  slot.status = Load(path, number, slot);
  if (changed) Report(slot.status);
  return slot;
}

absl::Status ModelLoader::Load(const std::string& path, VersionNumber number, Slot& slot) {
  try {
    ASSIGN_OR_RETURN(LoadedArtifact artifact, LoadArtifact(path));
    // The same bytes under a new inode, as after a volume's swap, keep their counts.
    if (slot.version && slot.version->sha256() == artifact.sha256) return absl::OkStatus();
    const std::string name = source_.is_artifact ? artifact.contents->name() : name_;
    RETURN_IF_ERROR(Within(path, CheckModelName(name)));
    ASSIGN_OR_RETURN(slot.version,
                     Within(path, Version::Create(name, number, std::move(artifact), options_)));
    name_ = name;
    return absl::OkStatus();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(absl::StrCat(path, ": not enough memory to load it."));
  }
}

void ModelLoader::Adopt(Model::Roles roles) {
  model_ = std::make_shared<const Model>(name_, std::move(roles));
  std::vector<LogField> fields = {{"model", name_}};
  for (const Model::Member& member : model_->members()) {
    fields.push_back({RoleName(member.role).data(), member.version->number()});
  }
  Log(Level::kInfo, "model_loaded", fields);
}

void ModelLoader::Report(const absl::Status& failure) {
  if (failure.ok()) return;
  ++failures_;
  Log(Level::kError, "load_failed", {{"model", name_}, {"error", std::string(failure.message())}});
}

}  // namespace tabserve::server
