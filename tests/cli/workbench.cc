#include "tests/cli/workbench.h"

#include <filesystem>
#include <stdexcept>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

#include "tabserve/base/random.h"

namespace tabserve::testing {

std::string Workbench::MakeTable(size_t rows, uint64_t seed) {
  constexpr const char* kCities[] = {"Lima", "Oslo", "Pune"};
  Random random(seed);
  std::string text = "id,x1,x2,city,shop,day,w,y\n";
  for (size_t row = 0; row < rows; ++row) {
    const double x1 = random.Normal(), x2 = random.Normal();
    const uint64_t city = random.Below(3);
    const bool is_yes = 1.5 * x1 - x2 + (city == 0 ? 1 : 0) + 1.5 * random.Normal() > 1;
    const uint64_t shop = random.Below(30), weight = 1 + random.Below(3);
    absl::StrAppendFormat(&text, "r%d,%.4f,%s,%s,s%d,%d,%d,%s\n", row, x1,
                          row % 10 == 3 ? "" : absl::StrFormat("%.4f", x2), kCities[city], shop,
                          row / 3, weight, is_yes ? "yes" : "no");
  }
  return text;
}

std::string Workbench::PipelineFor(const std::string& model) {
  return absl::StrFormat(R"(pipeline:
  - name: prep
    column_transformer:
      - {name: num, columns: [x1, x2], steps: [simple_imputer, standard_scaler]}
      - {name: cat, columns: [city], steps: [one_hot_encoder]}
  - {name: model, %s}
)",
                         model);
}

Arguments Workbench::ArgumentsFor(const std::string& command, const std::string& spec,
                                  const Arguments& more) const {
  Arguments arguments = {command,
                         folder_.Write("m.yaml", "data: {path: data.csv}\ntarget: y\n" + spec),
                         "--models", models()};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

Json Workbench::Train(const std::string& spec, Arguments more) const {
  more.emplace_back("--json");
  return Json::parse(Output(ArgumentsFor("train", spec, more)));
}

std::string Workbench::Refusal(const std::string& spec, const Arguments& more) const {
  const bool had_model = std::filesystem::exists(models() + "/m");
  const Outcome outcome = RunTabserve(ArgumentsFor("train", spec, more));
  if (outcome.exit_status != 2 || !outcome.out.empty() ||
      std::filesystem::exists(models() + "/m") != had_model) {
    throw std::runtime_error(
        absl::StrFormat("exit status %d: %s%s", outcome.exit_status, outcome.out, outcome.err));
  }
  return outcome.err;
}

std::string Output(const Arguments& arguments, const std::string& input) {
  const Outcome outcome = RunTabserve(arguments, input);
  if (outcome.exit_status != 0)
    throw std::runtime_error(
        absl::StrFormat("exit status %d: %s", outcome.exit_status, outcome.err));
  return outcome.out;
}

std::string FileOf(const Json& metadata, const std::string& name) {
  return Contents(
      std::filesystem::path(metadata["path"].get<std::string>()).replace_filename(name));
}

std::map<std::string, std::vector<std::string>> ColumnsOf(const std::string& csv) {
  const std::vector<std::string> lines = absl::StrSplit(csv, '\n', absl::SkipEmpty());
  const std::vector<std::string> names = absl::StrSplit(lines.at(0), ',');
  std::map<std::string, std::vector<std::string>> columns;
  for (size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> cells = absl::StrSplit(lines[line], ',');
    for (size_t i = 0; i < names.size(); ++i) columns[names[i]].push_back(cells.at(i));
  }
  return columns;
}

}  // namespace tabserve::testing
