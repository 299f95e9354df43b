#pragma once

#include <cstddef>
#include <vector>

#include "absl/status/status.h"

#include "tabserve/server/models/catalog.h"
#include "tabserve/server/wire/batch_filler.h"
#include "tabserve/server/wire/request.h"
#include "tabserve/server/wire/response.h"

namespace tabserve::server {

// Takes a request from its bytes to its predictions, and counts nothing. It holds all the memory
// that this needs, so a reused one allocates none. One thread at a time.
class Scorer {
 public:
  // The calling thread's own. Assigning a new Scorer to it frees its memory.
  static Scorer& OfThisThread();

  // See ParseRequest. `bytes` must last while the scorer's results are used.
  absl::Status Parse(Protocol protocol, absl::string_view bytes, const Limits& limits);
  absl::Status Score(const Model& model, const Version& version, const Limits& limits,
                     size_t unknown_values_kept = 0);

  const Request& request() const { return request_; }
  // What broke the contract, or null. A partial answer succeeds in spite of it.
  const Findings* refusals() const { return refusals_; }

  // These two hold the answered rows, once Score has succeeded.
  const Batch& batch() const { return batch_; }
  Result result() const { return {predictions_, batch_.findings(), refusals_, kept_rows_}; }

 private:
  void AnswerGoodRows(const Predictor& predictor);

  Request request_;
  BatchFiller filler_;
  Batch batch_;
  Workspace workspace_;
  Predictions predictions_;
  const Findings* refusals_ = nullptr;
  Findings refusals_of_partial_answer_;
  std::vector<size_t> kept_rows_;
};

}  // namespace tabserve::server
