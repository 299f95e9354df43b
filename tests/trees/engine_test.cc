#include <cmath>
#include <functional>
#include <limits>

#include "tabserve/base/random.h"
#include "tabserve/train/data/apply.h"
#include "tests/support/vector_targets.h"
#include "tests/trees/helpers.h"

namespace tabserve::testing {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Shape {
  const char* name;
  int trees;
  int most_splits;
  // How many distinct numbers there are, and values in a category or group.
  int numbers = 20;
  int values = 6;
  int scores = 1;
  bool leaves_hold_all_scores = false;
  // The chance that a split hangs on the last one, which makes for deep trees.
  double chaining = 0;
};

// The features are two numbers, a category, a group of indicators, and the category encoded. Cells
// and thresholds are drawn from the same few numbers, so that many rows lie on a threshold.
class Maker {
 public:
  Maker(const Shape& shape, uint64_t seed) : shape_(shape), random_(seed) {}

  Dataset Data(size_t rows) {
    std::vector<std::string> values;
    for (int value = 0; value < shape_.values; ++value) values.push_back(std::to_string(value));
    std::vector<double> numbers[2];
    std::vector<std::string> categories;
    std::vector<Code> indicators;
    for (size_t row = 0; row < rows; ++row) {
      for (auto& column : numbers) column.push_back(Chance(0.1) ? kGap : Nudged(Number()));
      categories.push_back(Chance(0.1) ? "" : Chance(0.1) ? "unknown" : values[Value()]);
      indicators.push_back(Chance(0.1) ? kNoIndicator : Value());
    }
    return MakeDataset({NumberColumn("x", numbers[0]), NumberColumn("y", numbers[1]),
                        CategoryColumn("c", categories, values),
                        IndicatorColumn("g", shape_.values, indicators)});
  }

  fitted::TreeEnsemble Ensemble() {
    fitted::TreeEnsemble ensemble;
    for (int score = 0; score < shape_.scores; ++score) ensemble.add_base_scores(random_.Normal());
    ensemble.set_leaves_hold_all_scores(shape_.leaves_hold_all_scores);
    ensemble.set_is_averaged(shape_.leaves_hold_all_scores);
    fitted::CategoryEncoding& encoding = *ensemble.add_encodings();
    encoding.set_field(2);
    for (int place = 0; place < shape_.values + 2; ++place) encoding.add_numbers(Number());
    for (int tree = 0; tree < shape_.trees; ++tree) *ensemble.add_trees() = Tree();
    return ensemble;
  }

 private:
  bool Chance(double share) { return random_.Uniform() < share; }
  int Below(size_t bound) { return static_cast<int>(random_.Below(bound)); }
  Code Value() { return Below(shape_.values); }

  double Number() {
    constexpr double kOdd[] = {-kInfinity, kInfinity, 0.0, -0.0, 5e-324, -1.7e308};
    return Chance(0.05) ? kOdd[Below(std::size(kOdd))] : Below(shape_.numbers) / 7.0 - 1;
  }

  double Nudged(double number) {
    return Chance(0.7) ? number : std::nextafter(number, Chance(0.5) ? kInfinity : -kInfinity);
  }

  void AddSplit(fitted::Tree& tree) {
    const int kind = Below(5);
    tree.add_features(kind < 3 ? kind : 3 + (kind == 3 ? Value() : shape_.values));
    tree.add_thresholds(kind == 3 ? (Below(6) - 1) / 4.0 : Number());
    tree.add_missing_goes_left(Chance(0.5));
    if (kind != 2) return;
    const int size = Below(shape_.values);
    tree.add_set_sizes(size);
    for (int i = 0; i < size; ++i) tree.add_set_members(Chance(0.1) ? kUnknownCode : Value());
  }

  fitted::Tree Tree() {
    fitted::Tree tree;
    const int splits = Chance(0.5) ? shape_.most_splits : Below(shape_.most_splits);
    tree.mutable_left_children()->Resize(splits, 0);
    tree.mutable_right_children()->Resize(splits, 0);
    int root = 0;
    std::vector<int*> open = {&root};
    for (int split = 0; split < splits; ++split) {
      const int place =
          Chance(shape_.chaining) ? Below(std::min<size_t>(open.size(), 2)) : Below(open.size());
      *open[place] = split;
      open.erase(open.begin() + place);
      open.insert(open.begin(), {&(*tree.mutable_left_children())[split],
                                 &(*tree.mutable_right_children())[split]});
      AddSplit(tree);
    }
    for (int leaf = 0; leaf < open.size(); ++leaf) *open[leaf] = -1 - leaf;
    const int width = shape_.leaves_hold_all_scores ? shape_.scores : 1;
    for (size_t i = 0; i < open.size() * width; ++i) tree.add_leaf_values(random_.Normal());
    if (width == 1) tree.set_score(Below(shape_.scores));
    return tree;
  }

  Shape shape_;
  Random random_;
};

class RandomEnsembles : public ::testing::TestWithParam<Shape> {};

TEST_P(RandomEnsembles, GiveTheBitsOfAPlainWalkOnEveryTargetAndAtEveryBatchSize) {
  Maker maker(GetParam(), 1);
  const fitted::TreeEnsemble ensemble = maker.Ensemble();
  for (const size_t rows : {1, 2, 5, 7, 17, 33, 70, 129, 257, 1100}) {
    const Dataset data = maker.Data(rows);
    const Rows expected = PlainScores(ensemble, data);
    ForEachVectorTarget(
        [&] { EXPECT_TRUE(Scores(ensemble, data) == expected) << rows << " rows"; });
  }
}

INSTANTIATE_TEST_SUITE_P(
    Engine, RandomEnsembles,
    ::testing::Values(
        Shape{.name = "NoTrees", .trees = 0}, Shape{.name = "Stumps", .trees = 9, .most_splits = 1},
        Shape{.name = "Shallow", .trees = 43, .most_splits = 30},
        Shape{.name = "ManyThresholds", .trees = 70, .most_splits = 60, .numbers = 3000},
        Shape{.name = "ManyValues", .trees = 20, .most_splits = 30, .values = 200},
        Shape{.name = "ManyTreesOfManyValues", .trees = 83, .most_splits = 6, .values = 200},
        Shape{.name = "ListedValues", .trees = 20, .most_splits = 30, .values = 1100},
        Shape{.name = "LargeWithListedValues", .trees = 9, .most_splits = 400, .values = 1100},
        Shape{.name = "ATreePerScore", .trees = 50, .most_splits = 10, .scores = 4},
        Shape{"WideLeaves", 10, 30, 20, 6, 3, true}, Shape{"LargestWholeCrown", 9, 254},
        Shape{"SmallestCutCrown", 9, 255}, Shape{"Large", 10, 1500, 3000, 70},
        Shape{"LargeWithWideLeaves", 10, 1000, 100, 6, 5, true},
        Shape{"Chains", 10, 600, 100, 70, 2, false, 0.95}),
    [](const auto& info) { return info.param.name; });

struct Damage {
  std::function<void(fitted::TreeEnsemble&, fitted::Tree&)> apply;
  const char* message;
};

TEST(Engine, RefusesDamagedTrees) {
  const Dataset data =
      MakeDataset({NumberColumn("x", {1}), CategoryColumn("c", {"a"}, {"a", "b"})});
  const auto sound = SettingsOf<fitted::TreeEnsemble>(R"pb(
    base_scores: 0
    encodings {
      field: 1
      numbers: [ 0, 0, 0, 0 ]
    }
    trees {
      features: [ 0, 1, 2 ]
      thresholds: [ 0, 0, 0 ]
      missing_goes_left: [ true, true, true ]
      left_children: [ 1, -1, -3 ]
      right_children: [ 2, -2, -4 ]
      set_sizes: 1
      set_members: 1
      leaf_values: [ 1, 2, 3, 4 ]
    })pb");
  ASSERT_EQ(Scores(sound, data), Rows{{3}});

  const Damage damages[] = {
      {[](auto&, auto& tree) { tree.set_left_children(0, 0); }, "a child of split 0"},
      {[](auto&, auto& tree) { tree.set_left_children(2, 1); }, "a child of split 2"},
      {[](auto&, auto& tree) { tree.set_left_children(1, 2); }, "a child of split 1"},
      {[](auto&, auto& tree) { tree.set_left_children(1, 3); }, "a child of split 1"},
      {[](auto&, auto& tree) { tree.set_left_children(1, -5); }, "a child of split 1"},
      {[](auto&, auto& tree) { tree.set_left_children(0, -1); }, "nothing leads to split 1"},
      {[](auto&, auto& tree) { tree.set_features(0, 3); }, "feature 3"},
      {[](auto&, auto& tree) { tree.set_features(0, -1); }, "feature -1"},
      {[](auto&, auto& tree) { tree.set_thresholds(0, kGap); }, "NaN"},
      {[](auto&, auto& tree) { tree.clear_thresholds(); }, "thresholds"},
      {[](auto&, auto& tree) { tree.clear_missing_goes_left(); }, "missing directions"},
      {[](auto&, auto& tree) { tree.clear_right_children(); }, "right children"},
      {[](auto&, auto& tree) { tree.add_leaf_values(5); }, "leaf values"},
      {[](auto&, auto& tree) { tree.set_leaf_values(0, kInfinity); }, "not finite"},
      {[](auto&, auto& tree) { tree.set_score(1); }, "score 1"},
      {[](auto&, auto& tree) { tree.clear_set_sizes(); }, "set 0"},
      {[](auto&, auto& tree) { tree.add_set_sizes(0); }, "2 sets"},
      {[](auto&, auto& tree) { tree.set_set_sizes(0, 2); }, "a size of 2"},
      {[](auto&, auto& tree) { tree.set_set_sizes(0, -1); }, "a size of -1"},
      {[](auto&, auto& tree) { tree.set_set_members(0, 2); }, "category 2"},
      {[](auto& ensemble, auto&) { ensemble.clear_base_scores(); }, "no scores"},
      {[](auto& ensemble, auto&) { ensemble.mutable_encodings(0)->set_field(2); }, "field 2"},
      {[](auto& ensemble, auto&) { ensemble.mutable_encodings(0)->set_field(0); }, "category"},
      {[](auto& ensemble, auto&) { ensemble.mutable_encodings(0)->add_numbers(0); }, "encoded"},
  };
  for (const Damage& damage : damages) {
    fitted::TreeEnsemble ensemble = sound;
    damage.apply(ensemble, *ensemble.mutable_trees(0));
    EXPECT_TRUE(FailsWith(ApplyStep(ensemble, data), damage.message)) << damage.message;
  }
  EXPECT_TRUE(FailsWith(ApplyStep(sound, MakeDataset({TextColumn("x", {"a"}),
                                                      CategoryColumn("c", {"a"}, {"a", "b"})})),
                        "text"));
}

}  // namespace
}  // namespace tabserve::testing
