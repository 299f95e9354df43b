#include "tabserve/runtime/trees/ensemble.h"

#include <memory>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/runtime/trees/engine.h"
#include "tabserve/v1/fitted/trees.pb.h"

namespace tabserve {
namespace {

absl::StatusOr<Field> PlanEncoding(const fitted::CategoryEncoding& encoding, const Schema& input,
                                   Plan& plan) {
  RETURN_IF_ERROR(CheckIndex("field", encoding.field(), input.size()));
  const Field& field = input[encoding.field()];
  RETURN_IF_ERROR(CheckKind(field, FieldKind::kCategory));
  RETURN_IF_ERROR(CheckCount("encoded values", encoding.numbers_size(),
                             trees::PlaceOf(static_cast<Code>(field.values->size()))));
  std::vector<double> numbers(encoding.numbers().begin(), encoding.numbers().end());
  return plan.Map<Code, double>(field, Field{.name = field.name},
                                [numbers = std::move(numbers)](Code code) {
                                  const uint32_t place = trees::PlaceOf(code);
                                  return numbers[place < numbers.size() ? place : 0];
                                });
}

}  // namespace

absl::StatusOr<Schema> PlanTreeEnsemble(const fitted::TreeEnsemble& ensemble, const Schema& input,
                                        Plan& plan) {
  Schema features = input;
  for (const fitted::CategoryEncoding& encoding : ensemble.encodings()) {
    ASSIGN_OR_RETURN(Field encoded, PlanEncoding(encoding, input, plan));
    features.push_back(std::move(encoded));
  }
  ASSIGN_OR_RETURN(trees::Layout layout, trees::LayOut(ensemble, features));
  const auto engine = std::make_shared<const trees::Engine>(std::move(layout));

  Schema scores(ensemble.base_scores_size(), Field{.name = "score"});
  return plan.Add(
      features, std::move(scores), [engine](const Block& block) { engine->Score(block); },
      engine->nanoseconds_per_row());
}

}  // namespace tabserve
