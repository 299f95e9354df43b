// The commands that only ask the server about itself.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/util/json_util.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/client_command/commands.h"

namespace tabserve::client {
namespace {

using ContractColumn = v1::Contract::Column;

absl::Status PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.add_whitespace = true;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(message, &json, options).ok()) {
    return absl::InternalError("the server's answer cannot be written as JSON.");
  }
  return Print(json);
}

std::string Listed(const google::protobuf::RepeatedPtrField<std::string>& names) {
  return QuoteList(std::vector(names.begin(), names.end()));
}

std::string WhatItTakes(const ContractColumn& column) {
  std::vector<std::string> parts;
  if (column.type() == ContractColumn::NUMBER) {
    parts.push_back(absl::StrFormat("trained on %g to %g", column.min(), column.max()));
  }
  if (column.type() == ContractColumn::CATEGORY) {
    parts.push_back(Listed(column.categories()));
    if (!column.takes_unknown()) parts.push_back("no others");
  }
  if (!column.takes_nulls()) parts.push_back("no nulls");
  return absl::StrJoin(parts, "; ");
}

std::string DescribeContract(const v1::Contract& contract) {
  std::string text = "\nColumns\n";
  int width = 0;
  for (const ContractColumn& column : contract.columns()) {
    width = std::max<int>(width, Printable(column.name()).size());
  }
  for (const ContractColumn& column : contract.columns()) {
    absl::StrAppendFormat(&text, "  %-*s  %-8s  %s\n", width, Printable(column.name()),
                          absl::AsciiStrToLower(ContractColumn::Type_Name(column.type())),
                          WhatItTakes(column));
  }
  if (contract.ignores_extra_columns()) return text + "Any other column is ignored.\n";
  if (contract.ignored_columns().empty()) return text;
  return absl::StrCat(text, "Accepted and ignored: ", Listed(contract.ignored_columns()), "\n");
}

std::string DescribeUnknownValues(const v1::GetModelResponse& model) {
  std::string text;
  for (const auto& column : model.unknown_values()) {
    absl::StrAppend(&text, "\nUnknown values sent for ", Quote(column.column()), "\n");
    for (const auto& value : column.values()) {
      absl::StrAppendFormat(&text, "  %8d  %s\n", value.count(), Quote(value.text()));
    }
  }
  return text;
}

}  // namespace

absl::Status List(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const v1::ListModelsResponse list, client.ListModels());
  if (arguments.json) return PrintJson(list);
  int width = 5;
  for (const auto& model : list.models()) width = std::max<int>(width, model.name().size());
  std::string text = absl::StrFormat("%-*s  version  %-12s  sha256\n", width, "model", "role");
  for (const auto& model : list.models()) {
    for (const v1::ModelVersion& version : model.versions()) {
      std::string role = Printable(version.role());
      if (role == "canary") absl::StrAppend(&role, " ", version.canary_percent(), "%");
      absl::StrAppendFormat(&text, "%-*s  %7d  %-12s  %.12s\n", width, Printable(model.name()),
                            version.version(), role, Printable(version.sha256()));
    }
  }
  return Print(text);
}

absl::Status Describe(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const v1::GetModelResponse model,
                   client.GetModel(arguments.request.model, arguments.request.version));
  if (arguments.json) return PrintJson(model);
  std::string text =
      absl::StrFormat("%s, version %d (%s)\n  sha256    %s\n  task      %s of %s\n",
                      Printable(model.model()), model.version(), Printable(model.role()),
                      Printable(model.sha256()), Printable(model.task()), Quote(model.target()));
  if (!model.classes().empty())
    absl::StrAppend(&text, "  classes   ", Listed(model.classes()), "\n");
  if (!model.positive_class().empty()) {
    absl::StrAppend(&text, "  positive  ", Quote(model.positive_class()),
                    model.has_threshold() ? ", from " + FormatNumber(model.threshold()) : "", "\n");
  }
  return Print(text + DescribeContract(model.contract()) + DescribeUnknownValues(model));
}

absl::Status Health(const Client& client, const Arguments& arguments) {
  RETURN_IF_ERROR(client.CheckHealth(arguments.health_service));
  return Print("SERVING\n");
}

}  // namespace tabserve::client
