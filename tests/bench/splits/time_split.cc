// time_split KIND ROWS CLASSES
//
// Prints the seconds that a splitter with its default settings takes to list the rows of all its
// splits. Row i has the class i % CLASSES and, where the kind needs them, the group i / 10 and the
// time i.

#include <cstdio>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"

#include "tabserve/base/status.h"
#include "tabserve/train/splits/folds.h"
#include "tests/bench/best_seconds.h"

namespace tabserve {
namespace {

absl::Status Run(const std::vector<std::string>& arguments) {
  spec::Splitter::Kind kind{};
  if (arguments.size() != 3 ||
      !spec::Splitter::Kind_Parse(absl::AsciiStrToUpper(arguments[0]), &kind)) {
    return InputError("see the top of time_split.cc for the arguments");
  }
  spec::Splitter splitter;
  splitter.set_kind(kind);
  const Task task{.classes = std::vector<std::string>(std::stoi(arguments[2]))};
  RowFacts facts;
  for (int row = 0; row < std::stoi(arguments[1]); ++row) {
    facts.target.push_back(row % task.class_count());
    if (kind == spec::Splitter::GROUP_KFOLD) facts.groups.push_back(row / 10);
    if (kind == spec::Splitter::TIME_SERIES_SPLIT) facts.order.push_back(row);
  }
  const auto split_all = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Folds folds, MakeFolds(splitter, facts, task, 0));
    for (size_t fold = 0; fold < folds.count; ++fold) folds.at(fold);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(split_all());
  std::printf("%.9f\n", BestSeconds([&] { split_all().IgnoreError(); }));
  return absl::OkStatus();
}

}  // namespace
}  // namespace tabserve

int main(int argc, char** argv) {
  return tabserve::ReportExit("time_split", tabserve::Run({argv + 1, argv + argc}));
}
