#include "tabserve/cli/gate.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/cli/comparison.h"
#include "tabserve/cli/terminal.h"
#include "tabserve/train/scores/scores.h"

namespace tabserve::cli {
namespace {

bool Consume(absl::string_view& rest, absl::string_view token) {
  const bool found = absl::ConsumePrefix(&rest, token);
  rest = absl::StripLeadingAsciiWhitespace(rest);
  return found;
}

// `text` is NUMBER, "live", or "live" with +, - or * and a number.
bool ParseBound(absl::string_view text, Requirement& requirement) {
  requirement.needs_live = Consume(text, "live");
  requirement.live_factor = requirement.needs_live ? 1 : 0;
  if (requirement.needs_live && text.empty()) return true;
  const bool is_factor = requirement.needs_live && Consume(text, "*");
  const bool is_less = requirement.needs_live && !is_factor && Consume(text, "-");
  if (requirement.needs_live && !is_factor && !is_less && !Consume(text, "+")) return false;
  const std::optional<double> number = ParseNumber(text);
  if (!number) return false;
  (is_factor ? requirement.live_factor : requirement.offset) = is_less ? -*number : *number;
  return true;
}

absl::StatusOr<double> ScoreOf(const std::string& name, const ScoredFile& file) {
  ASSIGN_OR_RETURN(const Score* score, FindScore(name, file.task));
  Scorer scorer(file.rows, file.task);
  const std::optional<double> value = score->Of(scorer);
  if (value && std::isfinite(*value)) return *value;
  return InputError(score->name, " is undefined on these rows, because ", score->undefined_when,
                    ".");
}

absl::StatusOr<ScoredPair> ScoreAlone(const LoadedArtifact& candidate, const std::string& path,
                                      const csv::Options& reading) {
  ScoredPair scored;
  ASSIGN_OR_RETURN(scored.first, ScoreFile(candidate, path, reading));
  scored.notes = NotesOn(scored.first, path, {&candidate});
  return scored;
}

}  // namespace

absl::StatusOr<Requirement> ParseRequirement(const std::string& text) {
  Requirement requirement{.text = text};
  const size_t sign = std::min(text.find_first_of("<>"), text.size());
  requirement.score = std::string(absl::StripAsciiWhitespace(text.substr(0, sign)));
  absl::string_view rest = absl::StripTrailingAsciiWhitespace(absl::string_view(text).substr(sign));
  requirement.is_floor = absl::ConsumePrefix(&rest, ">");
  const bool has_sign = requirement.is_floor || absl::ConsumePrefix(&rest, "<");
  requirement.is_strict = !Consume(rest, "=");
  if (requirement.score.empty() || !has_sign || !ParseBound(rest, requirement)) {
    return InputError("cannot read --require ", Quote(text),
                      ". Write it like 'roc_auc >= live - 0.005', 'rmse <= live * 1.02' or "
                      "'recall > 0.8', in quotes.");
  }
  if (absl::StartsWith(requirement.score, "neg_")) {
    return InputError("--require ", Quote(text),
                      ": scores keep their natural sign here, so a neg_ name would turn the "
                      "comparison round. Write it like 'log_loss <= live'.");
  }
  return requirement;
}

absl::Status CheckGate(std::span<const Requirement> requirements, const LoadedArtifact& candidate,
                       const LoadedArtifact* live, const std::string& path,
                       const csv::Options& reading) {
  const bool needs_live = std::ranges::any_of(requirements, &Requirement::needs_live);
  if (needs_live && live == nullptr) {
    return InputError("--require compares with the live version, and none can be loaded.");
  }
  ASSIGN_OR_RETURN(const ScoredPair scored, needs_live ? ScoreBoth(candidate, *live, path, reading)
                                                       : ScoreAlone(candidate, path, reading));
  PrintNotes(scored.notes);

  std::vector<std::string> met, unmet;
  for (const Requirement& requirement : requirements) {
    ASSIGN_OR_RETURN(const double value, ScoreOf(requirement.score, scored.first));
    std::string facts = absl::StrFormat("%s is %.6g", requirement.score, value);
    double bound = requirement.offset;
    if (requirement.needs_live) {
      ASSIGN_OR_RETURN(const double live_value, ScoreOf(requirement.score, scored.second));
      bound += requirement.live_factor * live_value;
      absl::StrAppendFormat(&facts, ", and the live version's is %.6g", live_value);
    }
    const double margin = requirement.is_floor ? value - bound : bound - value;
    const bool holds = requirement.is_strict ? margin > 0 : margin >= 0;
    (holds ? met : unmet)
        .push_back(
            absl::StrCat(Quote(requirement.text), holds ? " holds: " : " fails: ", facts, "."));
  }
  PrintNotes(met);
  if (unmet.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("not promoted. On ",
                                                    Counted(scored.first.rows.rows(), "row"), ", ",
                                                    absl::StrJoin(unmet, " ")));
}

}  // namespace tabserve::cli
