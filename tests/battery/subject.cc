#include "tests/battery/subject.h"

#include <algorithm>

#include "absl/strings/substitute.h"
#include "nlohmann/json.hpp"

#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/train/learners.h"
#include "tabserve/v1/artifact.pb.h"
#include "tabserve/v1/spec.pb.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

constexpr char kEncoding[] = R"(
  - name: before
    column_transformer:
      - {name: num, select: number}
      - {name: cat, select: category, steps: [one_hot_encoder]})";

// A linear model shows any change in any feature.
constexpr char kEnding[] = R"(
  - name: after
    column_transformer:
      - {name: num, select: number, steps: [simple_imputer]}
      - {name: cat, select: category, steps: [one_hot_encoder]}
  - ridge)";

bool IsModel(const Listed& listed) {
  const auto* field = spec::Step::descriptor()->FindFieldByName(listed.kind);
  const Learner* learner = FindLearner(field->message_type());
  return learner != nullptr && learner->fit_models != nullptr;
}

std::string SpecOf(const Listed& listed) {
  return absl::Substitute(R"(
name: $0
target: y
task: $1
types: {$2}
holdout: {fraction: 0}
cv: {kind: none}
pipeline:$3
  - {name: subject, $4: {$5}}$6
)",
                          Subject::NameOf(listed),
                          listed.target == Target::kNumber ? "regression" : "classification",
                          listed.input == Input::kRaw ? "name: text" : "",
                          listed.input == Input::kNumbers ? kEncoding : "", listed.kind,
                          listed.settings, IsModel(listed) ? "" : kEnding);
}

}  // namespace

Subject::Subject(const Listed& listed, const TempFolder& folder)
    : listed_(listed), folder_(folder) {}

std::string Subject::NameOf(const Listed& listed) {
  const char* const targets[] = {"_binary", "_multiclass", "_number"};
  return listed.kind + targets[static_cast<int>(listed.target)];
}

Sheet Subject::TrainingRows(size_t rows) const {
  const Sheet sheet = MakeSheet(listed_, rows, 1);
  return listed_.gaps == Gaps::kRefused ? sheet : WithGaps(sheet);
}

Sheet Subject::LaterRows() const {
  // Two vectors of the widest kind, and a tail.
  const Sheet sheet = WithSurprises(MakeSheet(listed_, 131, 2));
  return listed_.gaps == Gaps::kTaken ? WithGaps(sheet) : sheet;
}

std::string Subject::Save(const Sheet& rows) const {
  const std::string csv = ToCsv(rows);
  return folder_.Write(absl::StrCat(std::hash<std::string>()(csv), ".csv"), csv);
}

Outcome Subject::TryToTrain(const Sheet& rows, const std::vector<std::string>& flags) const {
  std::vector<std::string> arguments = {"train",    folder_.Write("spec.yaml", SpecOf(listed_)),
                                        "--data",   Save(rows),
                                        "--models", folder_ / "models",
                                        "--json"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return RunTabserve(arguments);
}

std::string Subject::Train(const Sheet& rows, const std::vector<std::string>& flags) const {
  const Outcome outcome = TryToTrain(rows, flags);
  if (outcome.exit_status != 0) throw std::runtime_error(NameOf(listed_) + ": " + outcome.err);
  const int version = nlohmann::json::parse(outcome.out).at("version");
  return folder_ / absl::StrCat("models/", NameOf(listed_), "/", version);
}

Outcome Subject::Predict(const std::string& version, const Sheet& rows) const {
  return RunTabserve({"predict", version, Save(rows)});
}

std::string FittedBytes(const std::string& version) {
  const LoadedArtifact artifact = ValueOrThrow(LoadArtifact(version + "/model.tabserve"));
  return artifact.contents->pipeline().SerializeAsString() +
         artifact.contents->profile().SerializeAsString();
}

void PrintTo(const Listed& listed, std::ostream* out) { *out << Subject::NameOf(listed); }

INSTANTIATE_TEST_SUITE_P(, Every, ::testing::ValuesIn(Listing()),
                         [](const auto& each) { return Subject::NameOf(each.param); });

TEST(Listing, HasEveryLearnerAndEveryStepOfTheSpec) {
  const auto* kinds = spec::Step::descriptor()->FindOneofByName("kind");
  size_t learners = 0;
  for (int i = 0; i < kinds->field_count(); ++i) {
    const std::string kind(kinds->field(i)->name());
    if (kind == "column_transformer" || kind == "pipeline" || kind == "passthrough") continue;
    EXPECT_GT(std::ranges::count(Listing(), kind, &Listed::kind), 0) << kind << " is not listed";
    learners += FindLearner(kinds->field(i)->message_type()) != nullptr;
  }
  EXPECT_EQ(learners, AllLearners().size());
}

}  // namespace tabserve::testing
