#include "tabserve/train/automatic/default_pipeline.h"

#include "absl/strings/substitute.h"

#include "tabserve/base/status.h"
#include "tabserve/train/spec/load.h"

namespace tabserve {

absl::Status ChooseDefaultPipeline(const Problem& problem, std::span<const RowIndex>, const Schema&,
                                   spec::Spec& spec, Remarks&) {
  constexpr absl::string_view kLinear = R"(
pipeline:
  - name: prep
    column_transformer:
      - {name: num, select: number, steps: [{simple_imputer: {strategy: median}}, standard_scaler]}
      - {name: cat, select: category, steps: [{simple_imputer: {strategy: constant}}, one_hot_encoder]}
  - {name: model, $0: {}}
)";
  ASSIGN_OR_RETURN(
      const spec::Spec linear,
      ParseSpec(absl::Substitute(
          kLinear, problem.task.is_classification() ? "logistic_regression" : "ridge")));
  *spec.mutable_pipeline() = linear.pipeline();
  return absl::OkStatus();
}

}  // namespace tabserve
