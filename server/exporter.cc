#include "tabserve/server/exporter.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "prometheus/collectable.h"
#include "prometheus/exposer.h"

#include "tabserve/server/metrics/families.h"

namespace tabserve::server {
namespace {

using Labels = Families::Labels;
using Name = Families::Name;

constexpr Name kRequests = {"tabserve_requests_total", "Requests and stream messages, by status."};
constexpr Name kDuration = {"tabserve_request_duration_seconds",
                            "Time from receiving a whole request to having its answer."};
constexpr Name kViolations = {"tabserve_contract_violations_total",
                              "Cells and columns that broke the contract."};
constexpr Name kRows = {"tabserve_rows_total", "Rows answered."};
constexpr Name kUnknown = {"tabserve_unknown_categories_total",
                           "Answered cells with a category that training did not see."};
constexpr Name kMissing = {"tabserve_missing_values_total", "Answered cells that were missing."};
constexpr Name kOutOfRange = {"tabserve_out_of_range_values_total",
                              "Answered cells outside the training range."};
constexpr Name kPredictions = {"tabserve_predictions_total", "Rows answered, by predicted class."};
constexpr Name kValue = {
    "tabserve_prediction_value",
    "The predicted value, or the probability of the positive or chosen class."};
constexpr Name kDrift = {"tabserve_feature_drift_psi",
                         "Population stability index of recent rows against the training rows."};
constexpr Name kShadowRows = {"tabserve_shadow_rows_total", "Rows that a shadow version scored."};
constexpr Name kShadowDisagreements = {"tabserve_shadow_disagreements_total",
                                       "Rows on which a shadow differed from the answer given."};
constexpr Name kShadowRefusals = {"tabserve_shadow_refusals_total",
                                  "Answered requests that a shadow would have refused."};
constexpr Name kShadowDropped = {"tabserve_shadow_dropped_total",
                                 "Requests that a shadow skipped because it was behind."};
constexpr Name kInfo = {"tabserve_model_info", "1 for each loaded version."};
constexpr Name kLoadFailures = {"tabserve_model_load_failures_total",
                                "Artifacts and routing files that could not be loaded."};
constexpr Name kLoadFailing = {"tabserve_model_load_failing",
                               "1 while a routing file, or a version that it names, is bad."};

Labels With(Labels labels, std::string name, absl::string_view value) {
  labels.push_back({std::move(name), std::string(value)});
  return labels;
}

void AddRequests(const Labels& labels, const Counts& counts, Families& out) {
  using Code = absl::StatusCode;
  constexpr Code kExpected[] = {Code::kOk, Code::kInvalidArgument, Code::kDeadlineExceeded,
                                Code::kNotFound, Code::kResourceExhausted};
  for (size_t number = 0; number < counts.requests.size(); ++number) {
    const auto code = static_cast<Code>(number);
    if (counts.requests[number] == 0 && std::ranges::count(kExpected, code) == 0) continue;
    out.Counter(kRequests, With(labels, "code", absl::StatusCodeToString(code)),
                counts.requests[number]);
  }
  out.Histogram(kDuration, labels, kDurationEdges, counts.durations, counts.seconds);
}

void AddColumns(const Labels& labels, const Version& version, Counts& counts, Families& out) {
  const Contract& contract = version.predictor().contract();
  const std::vector<double> drift = version.drift().Stability();
  counts.cells.resize(contract.reported_names().size());
  for (size_t position = 0; position < counts.cells.size(); ++position) {
    const Labels column = With(labels, "column", contract.reported_names()[position]);
    const Counts::Cells& cells = counts.cells[position];
    // A step may make categories of a column of any type.
    out.Counter(kUnknown, column, cells.unknown);
    if (position >= contract.columns().size()) continue;
    const ColumnType type = contract.columns()[position].type;
    out.Counter(kMissing, column, cells.missing);
    if (type == ColumnType::kNumber || type == ColumnType::kDatetime) {
      out.Counter(kOutOfRange, column, cells.out_of_range);
    }
    if (position < drift.size()) out.Gauge(kDrift, column, drift[position]);
  }
}

void AddAnswers(const Labels& labels, const Version& version, Counts& counts, Families& out) {
  out.Counter(kRows, labels, counts.rows);
  const std::span<const std::string> classes = version.predictor().classes();
  counts.classes.resize(classes.size());
  for (size_t label = 0; label < classes.size(); ++label) {
    out.Counter(kPredictions, With(labels, "class", classes[label]), counts.classes[label]);
  }
  out.Histogram(kValue, labels, version.value_edges().values(), counts.values, counts.value_sum);
}

void AddVersion(const Model& model, const Model::Member& member, Families& out) {
  const Version& version = *member.version;
  const Labels labels = {{"model", model.name()}, {"version", absl::StrCat(version.number())}};
  Counts counts = version.counters().Total();
  out.Gauge(kInfo, With(With(labels, "sha256", version.sha256()), "role", RoleName(member.role)),
            1);
  AddRequests(labels, counts, out);
  for (int reason = 0; reason < Violation::kReasonCount; ++reason) {
    out.Counter(kViolations,
                With(labels, "reason", ReasonName(static_cast<Violation::Reason>(reason))),
                counts.violations[reason]);
  }
  AddAnswers(labels, version, counts, out);
  AddColumns(labels, version, counts, out);
  if (member.version != model.shadow()) return;
  out.Counter(kShadowRows, labels, counts.shadow.rows);
  out.Counter(kShadowDisagreements, labels, counts.shadow.disagreements);
  out.Counter(kShadowRefusals, labels, counts.shadow.refusals);
  out.Counter(kShadowDropped, labels, counts.shadow.dropped);
}

class Collector final : public prometheus::Collectable {
 public:
  Collector(const LiveCatalog& catalog, const Counters& unrouted)
      : catalog_(catalog), unrouted_(unrouted) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    Families out;
    const std::shared_ptr<const Catalog> catalog = catalog_.Get();
    for (const auto& [name, model] : catalog->models) {
      for (const Model::Member& member : model->members()) AddVersion(*model, member, out);
    }
    AddRequests({{"model", ""}, {"version", ""}}, unrouted_.Total(), out);
    for (const auto& [name, failures] : catalog->load_failures) {
      out.Counter(kLoadFailures, {{"model", name}}, failures.count);
      out.Gauge(kLoadFailing, {{"model", name}}, failures.persists ? 1 : 0);
    }
    out.AddProcess();
    return std::move(out).Take();
  }

 private:
  const LiveCatalog& catalog_;
  const Counters& unrouted_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Exporter>> Exporter::Start(const std::string& address,
                                                          const LiveCatalog& catalog,
                                                          const Counters& unrouted) {
  auto exporter = std::make_unique<Exporter>();
  exporter->collector_ = std::make_shared<Collector>(catalog, unrouted);
  // A connection that says nothing holds a thread. By default two would stop scrapes for 30 s.
  const std::vector<std::string> settings = {"listening_ports",    address, "num_threads", "8",
                                             "request_timeout_ms", "5000"};
  try {
    exporter->exposer_ = std::make_unique<prometheus::Exposer>(settings);
  } catch (const std::exception&) {
    return absl::FailedPreconditionError(absl::StrCat(
        "cannot listen on ", address,
        " (--metrics-listen): the port is in use, or the address is not this host's."));
  }
  exporter->exposer_->RegisterCollectable(exporter->collector_);
  return exporter;
}

Exporter::~Exporter() {
  if (exposer_ == nullptr) return;
  exposer_->RemoveCollectable(collector_);
  // Its web server takes up to two seconds to notice a stop, so it is left to end with the process.
  // The pointer is kept, so that leak checkers do not report it.
  [[maybe_unused]] static prometheus::Exposer* volatile left_running = exposer_.release();
}

int Exporter::port() const { return exposer_->GetListeningPorts().front(); }

}  // namespace tabserve::server
