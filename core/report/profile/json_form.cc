#include "nlohmann/json.hpp"

#include "tabserve/report/profile/forms.h"
#include "tabserve/runtime/contract/datetime.h"
#include "tabserve/train/json.h"

namespace tabserve {
namespace {

Json CountsJson(std::span<const ValueCount> counts) {
  Json json = Json::array();
  for (const auto& [value, rows] : counts) json.push_back({{"value", value}, {"rows", rows}});
  return json;
}

Json ColumnJson(const ColumnProfile& column) {
  Json json = {{"name", column.name},
               {"type", std::string(ColumnTypeName(column.type))},
               {"missing", column.missing},
               {"distinct", column.distinct}};
  if (!column.commonest.empty()) json["commonest"] = CountsJson(column.commonest);
  if (!column.distribution) return json;
  const Distribution& found = *column.distribution;
  const bool is_date = column.type == ColumnType::kDatetime;
  const auto cell = [&](double value) {
    return is_date ? Json(FormatDatetime(value)) : Json(value);
  };
  json["mean"] = cell(found.mean);
  if (!is_date) json["std"] = found.deviation;
  json["min"] = cell(found.min);
  json["q1"] = cell(found.lower_quartile);
  json["median"] = cell(found.median);
  json["q3"] = cell(found.upper_quartile);
  json["max"] = cell(found.max);
  json["histogram"] = {{"bin_width", found.bin_width}, {"counts", found.histogram}};
  return json;
}

Json MatrixJson(const Correlations& correlations, double Correlation::* method) {
  Json matrix = Json::array();
  for (size_t a = 0; a < correlations.names.size(); ++a) {
    Json& line = matrix.emplace_back();
    for (size_t b = 0; b < correlations.names.size(); ++b)
      line.push_back(correlations.at(a, b).*method);
  }
  return matrix;
}

}  // namespace

std::string ProfileJsonText(const TableProfile& profile) {
  Json json = {{"path", profile.path}, {"rows", profile.rows}, {"read_as", profile.dialect}};
  json["columns"] = Json::array();
  for (const ColumnProfile& column : profile.columns) json["columns"].push_back(ColumnJson(column));
  json["missing_by_row"] = Json::array();
  for (const auto& [missing, rows] : profile.rows_by_missing)
    json["missing_by_row"].push_back({{"missing", missing}, {"rows", rows}});
  json["target"] = nullptr;
  if (const auto& target = profile.target) {
    json["target"] = {{"name", profile.columns[target->column].name},
                      {"task", target->classes.empty() ? "regression" : "classification"},
                      {"classes", CountsJson(target->classes)}};
  }
  const Correlations& correlations = profile.correlations;
  json["correlations"] = {{"columns", correlations.names},
                          {"rows", correlations.rows},
                          {"pearson", MatrixJson(correlations, &Correlation::pearson)},
                          {"spearman", MatrixJson(correlations, &Correlation::spearman)},
                          {"kendall", MatrixJson(correlations, &Correlation::kendall)}};
  json["notes"] = profile.notes;
  return JsonText(json) + "\n";
}

}  // namespace tabserve
