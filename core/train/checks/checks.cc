#include "tabserve/train/checks/checks.h"

#include <utility>

#include "tabserve/train/checks/rules.h"

namespace tabserve {

void RunChecks(Training& training) {
  using Warning = checks::Warning;
  const checks::Survey survey(training.problem, training.rows.train, training.spec.seed());
  const std::vector<int> ids = checks::FindIds(survey);
  const checks::Sum sum = checks::FindSum(training, survey);
  // Leaks come first, since they make the scores meaningless.
  for (const Warning& warning :
       {checks::SumGivesTargetAway(training, sum),
        checks::ColumnGivesTargetAway(training, survey, sum), checks::IdIsAFeature(training, ids),
        checks::RowsRepeat(training, ids), checks::EntityIsShuffled(training, survey),
        checks::TimeIsShuffled(training, survey), checks::BaselineIsAsGood(training),
        checks::TrainingScoreIsFarAhead(training), checks::FoldsDisagree(training),
        checks::BestIsOnEdgeOfGrid(training), checks::FewErrorsDominate(training)}) {
    if (warning) training.remarks.warnings.push_back(*warning);
  }
}

}  // namespace tabserve
