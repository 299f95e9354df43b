// What a training run tells its user about how it went. Each adds to `training.remarks`.
#pragma once

#include "tabserve/train/training/training.h"

namespace tabserve {

// Candidates that failed or were left untried.
void RemarkOnSearch(Training& training);
// Rows that the scores leave out.
void RemarkOnRefusedRows(Training& training);
// Columns that the model does not use.
void RemarkOnColumns(Training& training);

}  // namespace tabserve
