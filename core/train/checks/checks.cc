#include "tabserve/train/checks/checks.h"

#include "tabserve/train/checks/rules.h"

namespace tabserve {

void RunChecks(Training& training) {
  using Warning = checks::Warning;
  const checks::Survey survey(training.problem, training.rows.train, training.spec.seed());
  const checks::Sum sum = checks::FindSum(training, survey);
  const std::optional<int> entity = checks::FindShuffledEntity(training, survey);
  std::vector<int> accounted_for;
  for (const checks::Sum::Term& term : sum.terms) accounted_for.push_back(term.column);
  if (entity) accounted_for.push_back(*entity);
  // Leaks come first, since they make the scores meaningless.
  for (const Warning& warning :
       {checks::SumGivesTargetAway(training, sum),
        checks::ColumnGivesTargetAway(training, survey, accounted_for),
        checks::IdIsAFeature(training, survey.ids()), checks::RowsRepeat(training, survey.ids()),
        checks::EntityIsShuffled(training, entity), checks::TimeIsShuffled(training, survey),
        checks::BaselineIsAsGood(training), checks::TrainingScoreIsFarAhead(training),
        checks::FoldsDisagree(training), checks::BestIsOnEdgeOfGrid(training),
        checks::FewErrorsDominate(training)}) {
    if (warning) training.remarks.warnings.push_back(*warning);
  }
}

}  // namespace tabserve
