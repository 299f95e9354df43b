#pragma once

#include <string>

#include "tabserve/v1/artifact.pb.h"

namespace tabserve::testing {

// A logistic regression named "toy", written out by hand, with a column of every kind:
//
//   age     number, 18 to 90, imputed
//   income  number, 0 to 1000, no imputer
//   city    category: Paris, Zürich, nan; "?" marks a gap; imputed; unknown values are answered
//   plan    category: 1, 2, 3; imputed; unknown values are refused
//   member  category: false, true; imputed
//   joined  datetime, and
//   note    text, neither of which reaches the model
//
// It ignores the column "id". Its classes are "no" and "yes".
fitted::Artifact ToyModel(double intercept = 0);

// The artifact, sealed.
std::string FileBytes(fitted::Artifact artifact);

}  // namespace tabserve::testing
