#include "tabserve/server/models/describe.h"

#include "absl/strings/str_cat.h"

namespace tabserve::server {
namespace {

using ColumnMessage = v1::Contract::Column;

void DescribeColumn(const Contract::Column& column, ColumnMessage& out) {
  constexpr ColumnMessage::Type kTypes[] = {ColumnMessage::NUMBER, ColumnMessage::CATEGORY,
                                            ColumnMessage::TEXT, ColumnMessage::DATETIME};
  out.set_name(column.name);
  out.set_type(kTypes[static_cast<int>(column.type)]);
  out.set_takes_nulls(column.takes_nulls);
  for (const std::string& marker : column.missing_markers) out.add_missing_markers(marker);
  out.set_datetime_format(column.datetime_format);
  out.set_unit(column.unit);
  out.set_has_decimal_comma(column.has_decimal_comma);
  if (column.type == ColumnType::kCategory) {
    for (const std::string& value : *column.categories.values()) out.add_categories(value);
    out.set_category_kind(static_cast<ColumnMessage::CategoryKind>(column.categories.kind()));
    out.set_takes_unknown(column.takes_unknown);
  } else if (column.type != ColumnType::kText) {
    out.set_min(column.min);
    out.set_max(column.max);
  }
}

void DescribeAnswer(const Predictor& predictor, v1::GetModelResponse& out) {
  constexpr v1::GetModelResponse::Answer kAnswers[] = {v1::GetModelResponse::VALUES,
                                                       v1::GetModelResponse::PROBABILITIES,
                                                       v1::GetModelResponse::SCORES};
  out.set_task(predictor.classes().empty() ? "regression" : "classification");
  out.set_answer(kAnswers[static_cast<int>(predictor.answer_kind())]);
  for (const std::string& name : predictor.classes()) out.add_classes(name);
  if (predictor.positive_class()) {
    out.set_positive_class(predictor.classes()[*predictor.positive_class()]);
  }
  if (predictor.threshold()) out.set_threshold(*predictor.threshold());
}

void DescribeTensor(absl::string_view name, const char* datatype, size_t width,
                    inference::ModelMetadataResponse::TensorMetadata& out) {
  out.set_name(std::string(name));
  out.set_datatype(datatype);
  out.add_shape(-1);
  out.add_shape(static_cast<int64_t>(width));
}

}  // namespace

void Describe(const Catalog& catalog, v1::ListModelsResponse& out) {
  for (const auto& [name, model] : catalog.models) {
    v1::ListModelsResponse::Model& listed = *out.add_models();
    listed.set_name(name);
    for (const Model::Member& member : model->members()) {
      v1::ModelVersion& version = *listed.add_versions();
      version.set_version(member.version->number());
      version.set_role(std::string(RoleName(member.role)));
      version.set_sha256(member.version->sha256());
      if (member.role == Role::kCanary) version.set_canary_percent(model->roles().canary_percent);
    }
  }
}

void Describe(const Model& model, const Model::Member& member, v1::GetModelResponse& out) {
  const Version& version = *member.version;
  out.set_model(model.name());
  out.set_version(version.number());
  out.set_role(std::string(RoleName(member.role)));
  out.set_sha256(version.sha256());
  out.set_target(version.target());
  out.set_metadata(version.lineage());
  DescribeAnswer(version.predictor(), out);

  const Contract& contract = version.predictor().contract();
  v1::Contract& described = *out.mutable_contract();
  for (const Contract::Column& column : contract.columns()) {
    DescribeColumn(column, *described.add_columns());
  }
  for (const std::string& name : contract.ignored_columns()) described.add_ignored_columns(name);
  described.set_ignores_extra_columns(contract.ignores_extra_columns());

  for (const auto& [column, values] : version.unknown_values().Commonest()) {
    v1::GetModelResponse::UnknownValues& list = *out.add_unknown_values();
    list.set_column(contract.columns()[column].name);
    for (const auto& [text, count] : values) {
      auto& value = *list.add_values();
      value.set_text(text);
      value.set_count(count);
    }
  }
}

void Describe(const Model& model, const Model::Member& member,
              inference::ModelMetadataResponse& out) {
  out.set_name(model.name());
  out.set_platform("tabserve");
  for (const Model::Member& other : model.members()) {
    out.add_versions(absl::StrCat(other.version->number()));
  }
  const Predictor& predictor = member.version->predictor();
  for (const Contract::Column& column : predictor.contract().columns()) {
    DescribeTensor(column.name, column.type == ColumnType::kNumber ? "FP64" : "BYTES", 1,
                   *out.add_inputs());
  }
  if (!predictor.classes().empty()) DescribeTensor(kPredictOutput, "BYTES", 1, *out.add_outputs());
  DescribeTensor(NumbersOutput(predictor.answer_kind()), "FP64", predictor.answer_width(),
                 *out.add_outputs());
}

}  // namespace tabserve::server
