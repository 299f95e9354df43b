#include "tabserve/server/models/catalog.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "tabserve/base/random.h"
#include "tabserve/base/text.h"
#include "tabserve/server/chance.h"

namespace tabserve::server {

absl::string_view RoleName(Role role) {
  constexpr absl::string_view kNames[] = {"live", "canary", "shadow", "previous"};
  return kNames[static_cast<int>(role)];
}

Model::Model(std::string name, Roles roles) : name_(std::move(name)), roles_(std::move(roles)) {
  std::set<std::string> columns;
  for (const Member& member : {Member{roles_.live, Role::kLive},
                               {roles_.canary, Role::kCanary},
                               {roles_.shadow, Role::kShadow},
                               {roles_.previous, Role::kPrevious}}) {
    if (!member.version || std::ranges::count(members_, member.version, &Member::version) > 0) {
      continue;
    }
    members_.push_back(member);
    const Contract& contract = member.version->predictor().contract();
    for (const std::string& name : contract.KnownNames()) columns.insert(name);
  }
  known_columns_.assign(columns.begin(), columns.end());
}

absl::StatusOr<const Model::Member*> Model::Find(VersionNumber number) const {
  for (const Member& member : members_) {
    if (number == 0 || member.version->number() == number) return &member;
  }
  const auto describe = [](std::string* out, const Member& member) {
    absl::StrAppend(out, member.version->number(), " (", RoleName(member.role), ")");
  };
  return absl::NotFoundError(
      absl::StrCat(number > 0 ? absl::StrCat("version ", number) : "that version", " of the model ",
                   Quote(name_), " is not loaded. The loaded ones are ",
                   absl::StrJoin(members_, ", ", describe), "."));
}

const Version& Model::Route(absl::string_view id) const {
  if (!roles_.canary) return *roles_.live;
  const double share = roles_.canary_percent / 100;
  // An id's draw does not depend on the share, so raising that moves no id back.
  const uint64_t seed = DeriveSeed(roles_.canary->number(), name_);
  const bool chosen = id.empty() ? Chance(share) : Random(DeriveSeed(seed, id)).Uniform() < share;
  return chosen ? *roles_.canary : *roles_.live;
}

std::shared_ptr<const Catalog> LiveCatalog::Get() const {
  const std::lock_guard lock(mutex_);
  return catalog_;
}

void LiveCatalog::Publish(Catalog catalog) {
  // Declared before the lock, so that retired versions are freed after it is released.
  auto other = std::make_shared<const Catalog>(std::move(catalog));
  const std::lock_guard lock(mutex_);
  catalog_.swap(other);
}

absl::StatusOr<std::shared_ptr<const Model>> LiveCatalog::Find(absl::string_view name) const {
  const std::shared_ptr<const Catalog> catalog = Get();
  if (const auto found = catalog->models.find(name); found != catalog->models.end()) {
    return found->second;
  }
  std::vector<std::string> names;
  for (const auto& entry : catalog->models) names.push_back(entry.first);
  std::string hint = DidYouMean(name, names);
  if (hint.empty() && !names.empty())
    hint = absl::StrCat(" The server has ", QuoteList(names), ".");
  return absl::NotFoundError(absl::StrCat("no model is named ", Quote(name), ".", hint));
}

}  // namespace tabserve::server
