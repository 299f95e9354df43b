#include "tabserve/server/engine/afterwork.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "tabserve/server/chance.h"

namespace tabserve::server {
namespace {

// The answer that the caller got, for a shadow to be compared with.
struct GivenAnswer {
  const Predictor* predictor;
  // One of these two has an element for each answered row.
  Buffer<Code> labels;
  Buffer<double> values;
  // Empty if every row was answered, or none.
  std::vector<size_t> kept_rows;

  size_t rows() const { return labels.size() + values.size(); }
};

// Empty if the shadow left out a row that was answered.
std::optional<size_t> CountDisagreements(const GivenAnswer& given, const Predictor& shadow,
                                         const Result& result, double tolerance) {
  const Predictions& predictions = result.predictions;
  const auto agree = [&](size_t given_row, size_t row) {
    if (given.labels.empty() != shadow.classes().empty()) return false;
    if (!given.labels.empty()) {
      return given.predictor->classes()[given.labels[given_row]] ==
             shadow.classes()[predictions.labels[row]];
    }
    const double a = given.values[given_row];
    const double b = predictions.outputs[row];
    return std::abs(a - b) <= tolerance * std::max(std::abs(a), std::abs(b));
  };
  size_t disagreements = 0;
  size_t row = 0;
  for (size_t given_row = 0; given_row < given.rows(); ++given_row) {
    const size_t wanted = given.kept_rows.empty() ? given_row : given.kept_rows[given_row];
    while (row < predictions.rows && result.RequestRow(row) < wanted) ++row;
    if (row == predictions.rows || result.RequestRow(row) != wanted) return std::nullopt;
    if (!agree(given_row, row)) ++disagreements;
  }
  return disagreements;
}

}  // namespace

Afterwork::Afterwork(const Options& options)
    : limits_(options.limits),
      shadow_tolerance_(options.watch.shadow_tolerance),
      log_sample_(options.request_log.folder.empty() ? 0 : options.request_log.sample),
      log_(options.request_log),
      budget_(options.overload.max_in_flight_bytes / 4),
      worker_({.max_queued = 1024, .niceness = 19, .on_idle = [] {
                 Scorer::OfThisThread() = Scorer();
               }}) {}

void Afterwork::Offer(const std::shared_ptr<const Model>& model, const Version& version,
                      const Scorer& answered) {
  if (model->shadow() && answered.request().version == 0) OfferToShadow(model, version, answered);
  if (log_sample_ == 0 || !Chance(log_sample_)) return;
  Defer(answered.request(), 0, [this, model, &version](Scorer& scorer) {
    if (scorer.Score(*model, version, limits_, std::numeric_limits<size_t>::max()).ok()) {
      log_.Write(*model, version, scorer);
    }
  });
}

void Afterwork::OfferToShadow(const std::shared_ptr<const Model>& model, const Version& version,
                              const Scorer& answered) {
  const Result result = answered.result();
  GivenAnswer given{&version.predictor(), result.predictions.labels};
  if (version.predictor().classes().empty()) given.values = result.predictions.outputs;
  given.kept_rows.assign(result.kept_rows.begin(), result.kept_rows.end());
  const size_t bytes = (given.rows() + given.kept_rows.size()) * sizeof(double);

  auto compare = [this, model, given = std::move(given)](Scorer& scorer) {
    const Version& shadow = *model->shadow();
    std::optional<size_t> disagreements;
    if (scorer.Score(*model, shadow, limits_).ok()) {
      disagreements =
          CountDisagreements(given, shadow.predictor(), scorer.result(), shadow_tolerance_);
    }
    shadow.counters().Update([&](Counts& counts) {
      counts.shadow.refusals += disagreements ? 0 : 1;
      counts.shadow.rows += disagreements ? given.rows() : 0;
      counts.shadow.disagreements += disagreements.value_or(0);
    });
  };
  if (Defer(answered.request(), bytes, std::move(compare))) return;
  model->shadow()->counters().Update([](Counts& counts) { ++counts.shadow.dropped; });
}

bool Afterwork::Defer(const Request& request, size_t other_bytes,
                      std::function<void(Scorer&)> work) {
  const size_t size = request.bytes.size();
  ByteBudget::Share share = budget_.TryTake(size + other_bytes);
  if (!share) return false;
  return worker_.TrySubmit([this, share, size, work = std::move(work), protocol = request.protocol,
                            padded = std::string(request.bytes.data(), size + kTextPadding)] {
    Scorer& scorer = Scorer::OfThisThread();
    try {
      if (scorer.Parse(protocol, {padded.data(), size}, limits_).ok()) work(scorer);
    } catch (const std::bad_alloc&) {
      scorer = Scorer();
    }
  });
}

}  // namespace tabserve::server
