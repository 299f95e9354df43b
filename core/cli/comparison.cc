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

std::vector<std::string> KnownColumns(const LoadedArtifact& model) {
  const Contract& contract = model.predictor.contract();
  std::vector<std::string> names(contract.ignored_columns().begin(),
                                 contract.ignored_columns().end());
  for (const Contract::Column& column : contract.columns()) names.push_back(column.name);
  return names;
}

std::string WhatItPredicts(const LoadedArtifact& model) {
  const Predictor& predictor = model.predictor;
  std::string text = Quote(model.contents->target());
  if (!predictor.classes().empty()) absl::StrAppend(&text, " as ", QuoteList(predictor.classes()));
  if (const auto positive = predictor.positive_class()) {
    absl::StrAppend(&text, " with ", Quote(predictor.classes()[*positive]), " positive");
  }
  return text;
}

void AddNew(const std::vector<std::string>& more, std::vector<std::string>& notes) {
  for (const std::string& note : more) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
}

}  // namespace

std::vector<std::string> WarnIfTrainedOn(const LoadedArtifact& model, const ScoredFile& scored,
                                         const std::string& path) {
  constexpr size_t kMostHashed = 1 << 30;
  Json data = LineageOf(*model.contents).value("data", Json());
  // Counting rows first spares nearly every other file a second reading.
  std::error_code ignored;
  if (!data.is_object() || data["rows"] != scored.rows.rows() ||
      !std::filesystem::is_regular_file(path, ignored)) {
    return {};
  }
  const absl::StatusOr<std::string> bytes = ReadFile(path, kMostHashed);
  if (!bytes.ok() || data["sha256"] != Sha256Hex(*bytes)) return {};
  return {path + " is a file that was trained on, so these scores flatter. Use newer rows."};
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
  ASSIGN_OR_RETURN(pair.first, ScoreFile(first, path, reading, KnownColumns(second)));
  ASSIGN_OR_RETURN(pair.second, ScoreFile(second, path, reading, KnownColumns(first)));
  if (pair.first.rows.facts.target != pair.second.rows.facts.target) {
    return InputError(path, " changed while it was being read.");
  }
  if (pair.first.rows.facts.weights != pair.second.rows.facts.weights) {
    pair.notes.emplace_back(
        "The models weigh rows differently. Both are scored as the first does.");
  }
  pair.second.rows.facts = pair.first.rows.facts;
  AddNew(pair.first.notes, pair.notes);
  AddNew(pair.second.notes, pair.notes);
  AddNew(WarnIfTrainedOn(first, pair.first, path), pair.notes);
  AddNew(WarnIfTrainedOn(second, pair.second, path), pair.notes);
  return pair;
}

}  // namespace tabserve::cli
