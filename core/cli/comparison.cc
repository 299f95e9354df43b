#include "tabserve/cli/comparison.h"

#include <algorithm>
#include <filesystem>

#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/sha256.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/seal/metadata.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve::cli {
namespace {

std::string WhatItPredicts(const LoadedArtifact& model) {
  const Predictor& predictor = model.predictor;
  std::string text = Quote(model.contents->target());
  if (!predictor.classes().empty()) absl::StrAppend(&text, " as ", QuoteList(predictor.classes()));
  if (const auto positive = predictor.positive_class()) {
    absl::StrAppend(&text, " with ", Quote(predictor.classes()[*positive]), " positive");
  }
  return text;
}

bool WasTrainedOn(const LoadedArtifact& model, const std::string& path, size_t rows) {
  constexpr size_t kMostHashed = 1 << 30;
  Json data = LineageOf(*model.contents).value("data", Json());
  // Counting rows first spares nearly every other file a second reading.
  std::error_code ignored;
  if (!data.is_object() || data["rows"] != rows ||
      !std::filesystem::is_regular_file(path, ignored)) {
    return false;
  }
  const absl::StatusOr<std::string> bytes = ReadFile(path, kMostHashed);
  return bytes.ok() && data["sha256"] == Sha256Hex(*bytes);
}

}  // namespace

std::vector<std::string> NotesOn(const ScoredFile& scored, const std::string& path,
                                 std::initializer_list<const LoadedArtifact*> models) {
  constexpr size_t kMostShown = 4;
  std::vector<std::string> notes = scored.notes;
  if (notes.size() > kMostShown + 1) {
    // The last may tell of rows that were left out, so it stays.
    notes.erase(notes.begin() + kMostShown, notes.end() - 1);
    notes[kMostShown - 1] = absl::StrCat("`tabserve evaluate` lists ",
                                         scored.notes.size() - kMostShown, " more such columns.");
  }
  const auto has_seen = [&](const LoadedArtifact* model) {
    return WasTrainedOn(*model, path, scored.rows.rows());
  };
  if (std::ranges::any_of(models, has_seen)) {
    notes.push_back(path +
                    " is a file that was trained on, so these scores flatter. Use newer rows.");
  }
  return notes;
}

absl::StatusOr<ScoredPair> ScoreBoth(const LoadedArtifact& first, const LoadedArtifact& second,
                                     const std::string& path, const csv::Options& reading) {
  if (first.contents->target() != second.contents->target() ||
      !std::ranges::equal(first.predictor.classes(), second.predictor.classes()) ||
      first.predictor.positive_class() != second.predictor.positive_class()) {
    return InputError("the two models cannot be compared: one predicts ", WhatItPredicts(first),
                      ", and the other ", WhatItPredicts(second), ".");
  }
  std::error_code ignored;
  if (path == "-" || std::filesystem::is_fifo(path, ignored)) {
    return InputError("the rows are read once for each model, so they must be in a file.");
  }
  ScoredPair pair;
  ASSIGN_OR_RETURN(pair.first,
                   ScoreFile(first, path, reading, second.predictor.contract().KnownNames()));
  ASSIGN_OR_RETURN(pair.second,
                   ScoreFile(second, path, reading, first.predictor.contract().KnownNames()));
  if (pair.first.rows.facts.target != pair.second.rows.facts.target) {
    return InputError(path, " changed while it was being read.");
  }
  pair.notes = NotesOn(pair.first, path, {&first, &second});
  if (pair.first.rows.facts.weights != pair.second.rows.facts.weights) {
    pair.notes.emplace_back(
        "The models weigh rows differently. Both are scored as the first does.");
  }
  pair.second.rows.facts = pair.first.rows.facts;
  return pair;
}

}  // namespace tabserve::cli
