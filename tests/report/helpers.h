#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tabserve/base/random.h"
#include "tabserve/train/training/training.h"

namespace tabserve::testing {

// A header, then what `line_at` makes of each row's number.
std::string MakeCsv(const std::string& header, size_t rows,
                    const std::function<std::string(int row, Random&)>& line_at);

// Trains and checks. `yaml` is a spec without its name and data. Unless it has a pipeline, it gets
// a linear one whose last step is `model`.
std::unique_ptr<Training> TrainOnFile(const std::string& path, const std::string& yaml,
                                      const std::string& model);
std::unique_ptr<Training> TrainOnText(const std::string& csv, const std::string& yaml,
                                      const std::string& model);

inline constexpr char kLogistic[] = "logistic_regression";
inline constexpr char kRidge[] = "ridge";

}  // namespace tabserve::testing
