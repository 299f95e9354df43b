// Reasons to distrust a trained model. docs/report.md gives each check's exact rule.
#pragma once

namespace tabserve {

struct Training;

// Adds a sentence to the warnings for each check that fires. Call it once, after Train.
void RunChecks(Training& training);

}  // namespace tabserve
