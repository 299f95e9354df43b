#include "tests/trees/helpers.h"

#include <algorithm>
#include <numeric>

#include "tabserve/train/data/apply.h"

namespace tabserve::testing {
namespace {

// A category's cell is its code, or a gap.
struct Feature {
  bool is_category;
  std::vector<double> cells;
};

std::vector<Feature> FeaturesOf(const fitted::TreeEnsemble& ensemble, const Dataset& data) {
  std::vector<Feature> features;
  const auto add = [&](bool is_category, int field, auto cell_of) {
    features.push_back({is_category});
    for (const Code code : data.cells<Code>(field)) features.back().cells.push_back(cell_of(code));
  };
  for (int field = 0; field < data.schema.size(); ++field) {
    if (data.schema[field].kind == FieldKind::kNumber) {
      const auto cells = data.cells<double>(field);
      features.push_back({false, {cells.begin(), cells.end()}});
    } else if (data.schema[field].kind == FieldKind::kCategory) {
      add(true, field, [](Code code) { return IsMissing(code) ? kGap : code; });
    } else {
      for (Code own = 0; own < data.schema[field].width(); ++own) {
        add(false, field, [own](Code code) { return code == own; });
      }
    }
  }
  for (const auto& encoding : ensemble.encodings()) {
    add(false, encoding.field(), [&](Code code) { return encoding.numbers(code + 2); });
  }
  return features;
}

std::vector<int> LeavesOf(const fitted::Tree& tree, const std::vector<Feature>& features,
                          size_t rows) {
  std::vector<std::vector<int>> sets(tree.features_size());
  auto member = tree.set_members().begin();
  for (int split = 0, set = 0; split < sets.size(); ++split) {
    if (!features[tree.features(split)].is_category) continue;
    sets[split].assign(member, member + tree.set_sizes(set));
    member += tree.set_sizes(set++);
  }
  std::vector<int> leaves;
  for (size_t row = 0; row < rows; ++row) {
    int node = sets.empty() ? -1 : 0;
    while (node >= 0) {
      const Feature& feature = features[tree.features(node)];
      const double cell = feature.cells[row];
      const bool goes_left = IsMissing(cell)       ? tree.missing_goes_left(node)
                             : feature.is_category ? std::ranges::count(sets[node], cell) > 0
                                                   : cell <= tree.thresholds(node);
      node = goes_left ? tree.left_children(node) : tree.right_children(node);
    }
    leaves.push_back(-1 - node);
  }
  return leaves;
}

}  // namespace

Rows PlainScores(const fitted::TreeEnsemble& ensemble, const Dataset& data) {
  const std::vector<Feature> features = FeaturesOf(ensemble, data);
  Rows scores(data.rows(), {ensemble.base_scores().begin(), ensemble.base_scores().end()});
  const int width = ensemble.leaves_hold_all_scores() ? ensemble.base_scores_size() : 1;
  for (const fitted::Tree& tree : ensemble.trees()) {
    const std::vector<int> leaves = LeavesOf(tree, features, data.rows());
    for (size_t row = 0; row < data.rows(); ++row) {
      for (int i = 0; i < width; ++i) {
        scores[row][tree.score() + i] += tree.leaf_values(leaves[row] * width + i);
      }
    }
  }
  for (auto& row : scores) {
    for (double& score : row) score /= ensemble.is_averaged() ? ensemble.trees_size() : 1;
  }
  return scores;
}

Rows Scores(const google::protobuf::Message& model, const Dataset& data) {
  return RowsOf(ValueOrThrow(ApplyStep(model, data)));
}

std::vector<double> FirstScores(const ModelFit& fit, const Dataset& data) {
  std::vector<double> firsts;
  for (const auto& row : Scores(*fit.model, data)) firsts.push_back(row[0]);
  return firsts;
}

Problem Slice(const Problem& problem, size_t begin, size_t end) {
  std::vector<RowIndex> rows(end - begin);
  std::iota(rows.begin(), rows.end(), begin);
  return {problem.data.TakeRows(rows), problem.task};
}

Problem WithFacts(Problem problem, RowFacts facts) {
  problem.data.facts = std::make_shared<const RowFacts>(std::move(facts));
  return problem;
}

}  // namespace tabserve::testing
