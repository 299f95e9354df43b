#include "tabserve/train/imported/import.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/sha256.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/repository/publish.h"
#include "tabserve/train/imported/agreement.h"
#include "tabserve/train/seal/build_facts.h"
#include "tabserve/train/seal/drift_profile.h"
#include "tabserve/train/seal/metadata.h"
#include "tabserve/train/seal/seal.h"
#include "tabserve/v1/import.pb.h"

namespace tabserve {
namespace {

// What an export that sums in float32 needs. A looser check would not deserve the name.
constexpr double kLoosestTolerance = 1e-6;

absl::StatusOr<imported::Handoff> ReadHandoff(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, std::numeric_limits<int>::max()));
  imported::Handoff handoff;
  if (const auto parsed = google::protobuf::util::JsonStringToMessage(text, &handoff);
      !parsed.ok()) {
    return InputError(path, " is not what this release's tabserve.export writes: ",
                      Printable(std::string(parsed.message()), 200));
  }
  RETURN_IF_ERROR(CheckModelName(handoff.name()));
  if (handoff.training_rows().count() == 0) return InputError(path, " has no training rows.");
  if (IsMissing(handoff.tolerance()) || handoff.tolerance() > kLoosestTolerance) {
    return InputError(path, " asks for a tolerance above ", kLoosestTolerance, ".");
  }
  return handoff;
}

void CompleteContract(const Table& rows, fitted::Contract& contract) {
  for (int i = 0; i < contract.columns_size(); ++i) {
    fitted::Column& column = *contract.mutable_columns(i);
    if (column.type() == fitted::Column::CATEGORY) {
      column.mutable_categories()->set_case_sensitive(true);
      continue;
    }
    Buffer<double> numbers = rows.columns[i].numbers;
    std::erase_if(numbers, [](double x) { return !std::isfinite(x); });
    column.set_min(numbers.empty() ? 0 : std::ranges::min(numbers));
    column.set_max(numbers.empty() ? 0 : std::ranges::max(numbers));
  }
}

// The true targets are not at hand, so a regression's own answers stand in for them.
absl::StatusOr<fitted::Profile> ProfileOf(const Contract& contract, const AnsweredRows& rows) {
  Batch batch;
  batch.Fill(contract, rows.table);
  RowFacts facts;
  const auto& [count, width, outputs, labels] = rows.answers;
  if (labels.empty()) {
    facts.target.assign(outputs.begin(), outputs.end());
  } else {
    facts.target.assign(labels.begin(), labels.end());
  }
  Dataset data{.schema = contract.Fields(), .facts = std::make_shared<RowFacts>(std::move(facts))};
  for (const void* cells : batch.columns()) data.columns.emplace_back(Cells(), cells);
  return BuildProfile(data);
}

std::string ChecksumOfCells(const imported::AnsweredRows& rows) {
  std::string digests;
  for (const auto& column : rows.columns()) digests += Sha256({column.SerializeAsString()});
  return Sha256Hex(digests);
}

Json DescribeImport(const imported::Handoff& handoff, const Predictor& predictor,
                    const Agreement& agreement) {
  const std::vector<std::string> classes(predictor.classes().begin(), predictor.classes().end());
  const Json origin = Json::parse(handoff.origin(), nullptr, /*allow_exceptions=*/false);
  return {{"name", handoff.name()},
          {"target", handoff.target()},
          {"task", classes.empty() ? "regression" : "classification"},
          {"classes", classes},
          {"positive_class",
           predictor.positive_class() ? Json(classes[*predictor.positive_class()]) : Json()},
          {"threshold", predictor.threshold() ? Json(*predictor.threshold()) : Json()},
          {"data",
           {{"rows", agreement.training_rows},
            {"sha256", ChecksumOfCells(handoff.training_rows())},
            {"version", handoff.data_version().empty() ? Json() : Json(handoff.data_version())}}},
          {"contract", DescribeContract(predictor.contract())},
          {"model", handoff.model()},
          {"features", FeatureCount(predictor.features())},
          {"imported_from", origin.is_object() ? origin : Json::object()},
          {"agreement",
           {{"training_rows", agreement.training_rows},
            {"made_up_rows", agreement.probes},
            {"tolerance", handoff.tolerance()},
            {"largest_difference", agreement.largest_difference}}},
          {"build", DescribeBuild()}};
}

absl::StatusOr<fitted::Artifact> CheckedArtifact(imported::Handoff handoff) {
  fitted::Artifact artifact;
  artifact.set_name(handoff.name());
  artifact.set_target(handoff.target());
  artifact.mutable_pipeline()->Swap(handoff.mutable_pipeline());
  fitted::Contract& contract = *artifact.mutable_pipeline()->mutable_contract();
  if (contract.columns().empty()) return InputError("the pipeline reads no column.");
  ASSIGN_OR_RETURN(
      const AnsweredRows training,
      Within("the training rows", ReadAnsweredRows(handoff.training_rows(), contract)));
  ASSIGN_OR_RETURN(const AnsweredRows probes,
                   Within("the probes", ReadAnsweredRows(handoff.probes(), contract)));
  CompleteContract(training.table, contract);

  ASSIGN_OR_RETURN(const Predictor predictor, Predictor::Create(artifact.pipeline()));
  ASSIGN_OR_RETURN(const Agreement agreement,
                   CheckAgreement(predictor, training, probes, handoff.tolerance()));
  ASSIGN_OR_RETURN(*artifact.mutable_profile(), ProfileOf(predictor.contract(), training));
  artifact.set_lineage(JsonText(DescribeImport(handoff, predictor, agreement), -1));
  return artifact;
}

}  // namespace

absl::StatusOr<Json> Import(const std::string& path, const std::string& repository) {
  ASSIGN_OR_RETURN(imported::Handoff handoff, ReadHandoff(path));
  ASSIGN_OR_RETURN(fitted::Artifact artifact, CheckedArtifact(std::move(handoff)));
  ASSIGN_OR_RETURN(const std::string bytes, EncodeArtifact(artifact));
  Json metadata;
  const auto companions = [&](const PublishedVersion& published, const LoadedArtifact& loaded) {
    metadata = DescribeVersion(LineageOf(artifact), published, loaded.sha256);
    return std::vector<CompanionFile>{{kMetadataFile, JsonText(metadata) + "\n"}};
  };
  RETURN_IF_ERROR(PublishVersion(repository, artifact.name(), bytes, companions).status());
  return metadata;
}

}  // namespace tabserve
