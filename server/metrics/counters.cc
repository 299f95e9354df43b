#include "tabserve/server/metrics/counters.h"

#include <algorithm>
#include <atomic>

#include "tabserve/base/cpus.h"

namespace tabserve::server {
namespace {

template <typename Numbers>
void AddEach(const Numbers& from, Numbers& to) {
  for (size_t i = 0; i < from.size(); ++i) to[i] += from[i];
}

}  // namespace

void Counts::AddRequest(absl::StatusCode code, double duration_seconds) {
  ++requests[static_cast<int>(code)];
  ++durations[std::ranges::lower_bound(kDurationEdges, duration_seconds) - kDurationEdges.begin()];
  seconds += duration_seconds;
}

void Counts::AddViolations(const Findings& refusals) {
  for (const Findings::Cause& cause : refusals.causes()) violations[cause.reason] += cause.count;
}

void Counts::AddOddities(const Findings& findings) {
  cells.resize(findings.oddities().size());
  for (size_t column = 0; column < cells.size(); ++column) {
    const Findings::Oddities& found = findings.oddities()[column];
    cells[column].unknown += found.unknown.count;
    cells[column].missing += found.missing.count;
    cells[column].out_of_range += found.out_of_range.count;
  }
}

void Counts::AddPredictions(const Predictor& predictor, const Predictions& predictions,
                            const Edges& value_edges) {
  rows += predictions.rows;
  classes.resize(predictor.classes().size());
  for (const Code label : predictions.labels) ++classes[label];

  const size_t width = predictions.width;
  const size_t usual = width == 2 ? predictor.positive_class().value_or(0) : 0;
  const double* outputs = predictions.outputs.data();
  double sum = 0;
  for (size_t row = 0, count = predictions.rows; row < count; ++row) {
    const double value = outputs[row * width + (width > 2 ? predictions.labels[row] : usual)];
    ++values[value_edges.BinOf(value)];
    sum += value;
  }
  value_sum += sum;
}

void Counts::Add(const Counts& other) {
  AddEach(other.requests, requests);
  AddEach(other.durations, durations);
  seconds += other.seconds;
  AddEach(other.violations, violations);
  rows += other.rows;
  cells.resize(std::max(cells.size(), other.cells.size()));
  for (size_t column = 0; column < other.cells.size(); ++column) {
    cells[column].unknown += other.cells[column].unknown;
    cells[column].missing += other.cells[column].missing;
    cells[column].out_of_range += other.cells[column].out_of_range;
  }
  classes.resize(std::max(classes.size(), other.classes.size()));
  AddEach(other.classes, classes);
  AddEach(other.values, values);
  value_sum += other.value_sum;
  shadow.rows += other.shadow.rows;
  shadow.disagreements += other.shadow.disagreements;
  shadow.refusals += other.shadow.refusals;
  shadow.dropped += other.shadow.dropped;
}

// Each CPU has a thread for small requests and one for large ones.
Counters::Counters() : shares_(2 * static_cast<size_t>(UsableCpus())) {}

size_t Counters::ThreadNumber() {
  static std::atomic<size_t> threads = 0;
  thread_local const size_t number = threads++;
  return number;
}

Counts Counters::Total() const {
  Counts total;
  for (const Share& share : shares_) {
    const std::lock_guard lock(share.mutex);
    total.Add(share.counts);
  }
  return total;
}

}  // namespace tabserve::server
