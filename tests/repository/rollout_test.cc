#include "tabserve/repository/rollout.h"

#include <filesystem>
#include <functional>

#include "tabserve/repository/compatibility.h"
#include "tests/repository/toy.h"
#include "tests/support/paths.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Edit = std::function<void(fitted::Pipeline&)>;

fitted::Artifact Edited(const Edit& edit) {
  fitted::Artifact artifact = ToyArtifact();
  edit(*artifact.mutable_pipeline());
  return artifact;
}

fitted::Column& ColumnOf(fitted::Pipeline& pipeline, int column) {
  return *pipeline.mutable_contract()->mutable_columns(column);
}

fitted::ColumnTransformer::Branch& BranchOf(fitted::Pipeline& pipeline, int column) {
  return *pipeline.mutable_steps(0)->mutable_column_transformer()->mutable_branches(column);
}

void RenameSize(fitted::Pipeline& pipeline) { ColumnOf(pipeline, 0).set_name("weight"); }

void RefuseUnknownColours(fitted::Pipeline& pipeline) {
  fitted::Step& encoder = *BranchOf(pipeline, 1).mutable_steps(0);
  encoder.mutable_one_hot_encoder()->mutable_groups(0)->clear_unknown_position();
}

void ForgetRed(fitted::Pipeline& pipeline) {
  ColumnOf(pipeline, 1).mutable_categories()->set_values(1, "green");
}

std::vector<std::string> Changes(const Edit& live, const Edit& next) {
  return BreakingChanges(ValueOrThrow(Predictor::Create(Edited(live).pipeline())),
                         ValueOrThrow(Predictor::Create(Edited(next).pipeline())));
}

TEST(Compatibility, NamesEachWayToBreakACaller) {
  const Edit nothing = [](fitted::Pipeline&) {};
  const std::pair<Edit, std::string> cases[] = {
      {RenameSize, "column 'weight' is newly required"},
      {[](auto& p) { BranchOf(p, 0).mutable_steps(0)->mutable_require_complete()->add_fields(0); },
       "'size' no longer takes missing values"},
      {RefuseUnknownColours, "'colour' no longer takes unknown categories"},
      {[](auto& p) { p.mutable_output()->set_classes(1, "maybe"); }, "of 'no' and 'maybe'"},
      {[](auto& p) { p.mutable_output()->set_positive_class(0); }, "with 'no' positive"},
      {[](auto& p) { p.mutable_output()->set_link(fitted::Output::MARGINS); }, "answers scores"},
      {[](auto& p) { p.mutable_output()->Clear(); }, "answers a number"},
      {[](auto& p) {
         fitted::Categories& colours = *ColumnOf(p, 1).mutable_categories();
         colours.set_kind(fitted::Categories::NUMBERS);
         colours.set_values(0, "1");
         colours.set_values(1, "2");
       },
       "changes from category to category (numbers)"},
      {[](auto& p) {
         ColumnOf(p, 0).set_name("id");
         p.mutable_contract()->set_ignored_columns(0, "size");
       },
       "column 'id' is newly required"},
  };
  for (const auto& [edit, phrase] : cases) {
    EXPECT_THAT(Changes(nothing, edit), ElementsAre(HasSubstr(phrase)));
    EXPECT_THAT(Changes(edit, edit), IsEmpty()) << phrase;
  }
  EXPECT_THAT(
      Changes([](auto& p) { p.mutable_contract()->set_ignore_extra_columns(true); }, nothing),
      ElementsAre(HasSubstr("extra columns")));
}

TEST(Compatibility, ALostCategoryMattersOnlyWhereUnknownOnesAreRefused) {
  EXPECT_THAT(Changes(RefuseUnknownColours, ForgetRed), IsEmpty());
  const auto both = [](fitted::Pipeline& pipeline) {
    RefuseUnknownColours(pipeline);
    ForgetRed(pipeline);
    ColumnOf(pipeline, 1).clear_missing_markers();
  };
  EXPECT_THAT(Changes(RefuseUnknownColours, both),
              ElementsAre("column 'colour' no longer takes 'red' and '?'"));
}

class Rollout : public ::testing::Test {
 protected:
  Rollout() {
    for (int i = 0; i < 4; ++i) Add(ToyArtifact());
  }

  VersionNumber Add(const fitted::Artifact& artifact) {
    return ValueOrThrow(PublishToy(folder_.path(), artifact)).version;
  }
  Routing OnDisk() const { return ValueOrThrow(ReadRouting(model_)); }
  Routing After(const absl::StatusOr<RoutingChange>& change) const {
    EXPECT_EQ(ValueOrThrow(change).after, OnDisk());
    return OnDisk();
  }

  const TempFolder folder_;
  const std::string model_ = folder_ / "toy";
};

TEST_F(Rollout, RollsBackThroughPromotionsInReverse) {
  EXPECT_EQ(After(Promote(model_, {2})), (Routing{2, {1}}));
  EXPECT_EQ(After(Promote(model_, {})), (Routing{4, {1, 2}}));
  EXPECT_EQ(After(Promote(model_, {4})), (Routing{4, {1, 2}}));
  EXPECT_EQ(After(RollBack(model_)), (Routing{2, {1}}));
  EXPECT_EQ(After(RollBack(model_)), (Routing{1}));
  EXPECT_TRUE(FailsWith(RollBack(model_), "nothing to roll back"));
}

TEST_F(Rollout, GoesFromShadowToCanaryToLive) {
  EXPECT_EQ(After(Promote(model_, {2, Promotion::kShadow})), (Routing{1, {}, {}, 2}));
  EXPECT_EQ(After(Promote(model_, {2, Promotion::kCanary, 5})), (Routing{1, {}, {{2, 5}}}));
  EXPECT_EQ(After(Promote(model_, {3, Promotion::kShadow})), (Routing{1, {}, {{2, 5}}, 3}));
  EXPECT_EQ(After(Promote(model_, {2})), (Routing{2, {1}}));
  EXPECT_EQ(After(Promote(model_, {3, Promotion::kCanary, 50})), (Routing{2, {1}, {{3, 50}}}));
  EXPECT_EQ(After(RollBack(model_)), (Routing{2, {1}}));
}

TEST_F(Rollout, RefusesWhatCannotBeAndChangesNothing) {
  folder_.Write("toy/3/model.tabserve", "TABSERVE");
  EXPECT_TRUE(FailsWith(Promote(model_, {.version = 3, .force = true}), "3/model.tabserve"));
  EXPECT_TRUE(FailsWith(Promote(model_, {9}), "no version 9"));
  EXPECT_TRUE(FailsWith(Promote(model_, {1, Promotion::kShadow}), "is live"));
  EXPECT_TRUE(FailsWith(Promote(model_, {2, Promotion::kCanary, 101}), "0 to 100"));
  EXPECT_TRUE(FailsWith(Promote(folder_.path(), {}), "one of the models", "'toy'"));
  EXPECT_EQ(OnDisk(), Routing{1});
}

TEST_F(Rollout, ADamagedVersionCanBeLeftButNotReturnedTo) {
  folder_.Write("toy/1/model.tabserve", "TABSERVE");
  EXPECT_TRUE(FailsWith(Promote(model_, {2}), "no telling", "--force"));
  ASSERT_OK(Promote(model_, {.version = 2, .force = true}));
  EXPECT_TRUE(FailsWith(RollBack(model_), "cannot roll back to version 1", "damaged"));
  EXPECT_EQ(OnDisk().live, 2);
}

TEST_F(Rollout, MendsAMissingRoutingFile) {
  std::filesystem::remove(RoutingPath(model_));
  EXPECT_TRUE(FailsWith(Promote(model_, {2, Promotion::kCanary, 5}), "which is live"));
  EXPECT_EQ(After(Promote(model_, {2})), Routing{2});
}

TEST_F(Rollout, ReplacesADamagedRoutingFileOnlyByForce) {
  folder_.Write("toy/routing.yaml", "");
  EXPECT_TRUE(FailsWith(RollBack(model_), "routing.yaml", "VERSION --force"));
  EXPECT_TRUE(FailsWith(Promote(model_, {2}), "routing.yaml", "VERSION --force"));
  EXPECT_EQ(After(Promote(model_, {.version = 2, .force = true})), Routing{2});
}

TEST_F(Rollout, ABreakingVersionNeedsForceExceptAsAShadow) {
  const VersionNumber breaking = Add(Edited(RenameSize));
  EXPECT_TRUE(FailsWith(Promote(model_, {breaking}), "'weight' is newly required", "--force"));
  EXPECT_TRUE(FailsWith(Promote(model_, {breaking, Promotion::kCanary, 1}), "'weight'"));
  EXPECT_EQ(OnDisk(), Routing{1});
  EXPECT_OK(Promote(model_, {breaking, Promotion::kShadow}));
  EXPECT_EQ(After(Promote(model_, {.version = breaking, .force = true})).live, breaking);
}

TEST_F(Rollout, ARollbackGoesOnAcceptingAColumnThatCallersWereToldToSend) {
  const VersionNumber wider = Add(Edited(RenameSize));
  for (const Promotion::Role role : {Promotion::kLive, Promotion::kCanary}) {
    ASSERT_OK(Promote(model_, {wider, role, 5, /*force=*/true}));
    EXPECT_THAT(ValueOrThrow(RollBack(model_)).lost_columns, IsEmpty());
    EXPECT_EQ(OnDisk(), (Routing{1, {}, {}, wider}));
    EXPECT_THAT(ValueOrThrow(RollBack(model_)).lost_columns, ElementsAre("weight"));
    EXPECT_EQ(OnDisk(), Routing{1});
  }
  ASSERT_OK(Promote(model_, {wider, Promotion::kShadow}));
  EXPECT_THAT(ValueOrThrow(Promote(model_, {2, Promotion::kShadow})).lost_columns,
              ElementsAre("weight"));
}

TEST_F(Rollout, AForgottenColumnIsAFaultOnceNoLoadedVersionKnowsIt) {
  const auto forget = [](auto& pipeline) { pipeline.mutable_contract()->clear_ignored_columns(); };
  EXPECT_OK(Promote(model_, {Add(Edited(forget))}));
  EXPECT_TRUE(FailsWith(Promote(model_, {Add(Edited(forget))}), "would know 'id'"));
}

TEST_F(Rollout, ForceDoesNotOpenTheGate) {
  const auto gate = [](const LoadedArtifact&, const LoadedArtifact* live) {
    return InputError(live == nullptr ? "alone" : "worse than live");
  };
  EXPECT_TRUE(FailsWith(Promote(model_, {.force = true, .gate = gate}), "worse than live"));
  EXPECT_EQ(OnDisk(), Routing{1});
}

TEST_F(Rollout, PruneSparesTheNewestAndWhateverIsRouted) {
  for (int i = 0; i < 4; ++i) Add(ToyArtifact());
  folder_.Write("toy/routing.yaml", FormatRouting({3, {1, 2}, {{5, 10}}, 6}));
  EXPECT_THAT(ValueOrThrow(Prune(model_, 100)), IsEmpty());
  EXPECT_THAT(ValueOrThrow(Prune(model_, 1)), ElementsAre(4, 7));
  EXPECT_THAT(ValueOrThrow(ListVersions(model_)), ElementsAre(1, 2, 3, 5, 6, 8));

  folder_.Write("toy/routing.yaml", "liv: 3");
  EXPECT_TRUE(FailsWith(Prune(model_, 0), "routing.yaml"));
  EXPECT_EQ(ValueOrThrow(ListVersions(model_)).size(), 6);
}

TEST_F(Rollout, OldHistoryIsForgottenSoThatItCanBePruned) {
  for (size_t i = 0; i <= kMaxPrevious; ++i) ASSERT_OK(Promote(model_, {i % 2 == 0 ? 2 : 3}));
  EXPECT_EQ(OnDisk().previous.size(), kMaxPrevious);
  EXPECT_THAT(ValueOrThrow(Prune(model_, 1)), ElementsAre(1));
}

}  // namespace
}  // namespace tabserve::testing
