// What the terminal shows of a training run, made from its metadata.
#pragma once

#include <string>

#include "tabserve/report/text_rows.h"
#include "tabserve/train/json.h"

namespace tabserve {

// Takes what DescribePlan gives, for --dry-run, or a version's whole metadata.
std::string Summary(const Json& metadata);

// Where a version was written, and how to make it live if it is not.
std::string WrittenSummary(const Json& metadata);

// The scores, the confusion matrix and the classes' scores, from those keys that `json` has.
// `tested` names the rows that `test` was scored on.
std::string ScoresSummary(const Json& json, const std::string& tested);

// The tables that the terminal and report.html share. The scores have a header, or no rows at all.
TextRows OverviewRows(const Json& json);
TextRows ScoreRows(const Json& json, const std::string& tested);

// The value under `key`, or null.
const Json& At(const Json& json, const std::string& key);

// A number for reading, "undefined" for null, and anything else as compact text.
std::string ValueText(const Json& value);
// Such as "0.81 to 0.85". Empty for null.
std::string IntervalText(const Json& ends);

}  // namespace tabserve
