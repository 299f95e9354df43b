#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/train/problem/inputs.h"
#include "tabserve/train/spec/steps.h"

namespace tabserve {

// A top-level step. Nested pipelines are flattened into stages, and passthroughs left out.
struct Stage {
  std::string path;
  std::shared_ptr<const spec::Step> step;
  // Equal for two stages exactly when they fit alike.
  std::string key;
};

// A pipeline that has been checked against the table, and is ready to be fitted.
struct Candidate {
  InputChoice inputs;
  // The last is the model.
  std::vector<Stage> stages;

  // Equal for candidates that differ only in their model's settings.
  std::string FamilyKey() const;
};

// Checks pipelines without fitting them.
class Previewer {
 public:
  // `problem` must outlive the previewer. `rows` are those that fits may see.
  static absl::StatusOr<Previewer> Create(const Problem& problem, std::span<const RowIndex> rows);

  // The fields that a pipeline may take. One may be missing only if the table has gaps in it.
  const Schema& fields() const { return fields_; }

  // Refuses a pipeline that cannot work, naming the step, the column and the remedy.
  absl::StatusOr<Candidate> Check(const Steps& steps) const;

 private:
  Previewer(const Problem& problem, Schema fields)
      : problem_(&problem), fields_(std::move(fields)) {}

  const Problem* problem_;
  Schema fields_;
};

}  // namespace tabserve
