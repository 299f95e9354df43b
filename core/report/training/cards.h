// The charts of a training report. Each function gives none where it has nothing to show.
#pragma once

#include <vector>

#include "tabserve/report/html/page.h"

namespace tabserve {

struct Training;

// On the holdout: the confusion matrix, and the ROC, precision-recall, threshold and calibration
// curves.
std::vector<html::Card> ClassCards(const Training& training);

// On the holdout: predicted against actual, residuals and the worst rows.
std::vector<html::Card> RegressionCards(const Training& training);

// The selecting score in each fold.
std::vector<html::Card> FoldCards(const Training& training);

std::vector<html::Card> ImportanceCards(const Training& training);

std::vector<html::Card> SearchCards(const Training& training);

// Boosting's loss by round, and the learning and validation curves.
std::vector<html::Card> CurveCards(const Training& training);

}  // namespace tabserve
