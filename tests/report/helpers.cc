#include "tests/report/helpers.h"

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"

#include "tabserve/train/checks/checks.h"
#include "tabserve/train/spec/load.h"
#include "tests/support/paths.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {

std::string MakeCsv(const std::string& header, size_t rows,
                    const std::function<std::string(int, Random&)>& line_at) {
  Random random(1);
  std::string csv = header + "\n";
  for (int row = 0; row < rows; ++row) csv += line_at(row, random) + "\n";
  return csv;
}

std::unique_ptr<Training> TrainOnFile(const std::string& path, const std::string& yaml,
                                      const std::string& model) {
  constexpr absl::string_view kLinear = R"(
pipeline:
  - column_transformer:
      - {name: num, select: number, steps: [simple_imputer, standard_scaler]}
      - {name: cat, select: category, steps: [{simple_imputer: {strategy: constant}}, one_hot_encoder]}
  - {name: model, $0: {}}
)";
  TrainingRequest request{ValueOrThrow(ParseSpec(
      absl::StrContains(yaml, "pipeline:") ? yaml : yaml + absl::Substitute(kLinear, model)))};
  request.spec.set_name("test");
  request.spec.mutable_data()->set_path(path);
  std::unique_ptr<Training> training = ValueOrThrow(Prepare(std::move(request)));
  EXPECT_OK(Train(*training, {}));
  RunChecks(*training);
  return training;
}

std::unique_ptr<Training> TrainOnText(const std::string& csv, const std::string& yaml,
                                      const std::string& model) {
  const TempFolder folder;
  return TrainOnFile(folder.Write("data.csv", csv), yaml, model);
}

}  // namespace tabserve::testing
