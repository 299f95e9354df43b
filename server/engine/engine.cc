#include "tabserve/server/engine/engine.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"

#include "tabserve/base/status.h"
#include "tabserve/server/wire/refusal.h"

namespace tabserve::server {
namespace {

// Handing a request to another thread costs some tens of microseconds, so that is done only with
// one that would keep the others waiting for much longer.
constexpr double kQuickNanoseconds = 400'000;
constexpr double kNanosecondsPerByte = 1;

bool IsQuick(const Request& request, const Predictor& predictor) {
  const double row_nanoseconds =
      predictor.nanoseconds_per_row() + static_cast<double>(predictor.contract().columns().size());
  return static_cast<double>(request.bytes.size()) * kNanosecondsPerByte +
             static_cast<double>(request.rows) * row_nanoseconds <=
         kQuickNanoseconds;
}

bool HasSmallAnswer(const Request& request, const Predictor& predictor) {
  const size_t row_bytes = (predictor.answer_width() + 1) * sizeof(double);
  return request.id.size() + request.rows * row_bytes <= Engine::kSmallAnswerBytes;
}

bool IsLate(const Arrival& arrival) {
  using std::chrono::system_clock;
  return arrival.deadline != system_clock::time_point::max() &&
         arrival.deadline <= system_clock::now();
}

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Such as "wrong_type in age (3), unknown_column (1)".
std::string Summary(const Findings& refusals) {
  const auto causes = refusals.causes();
  return absl::StrJoin(causes.first(std::min(causes.size(), Findings::kMaxDescribed)), ", ",
                       [](std::string* out, const Findings::Cause& cause) {
                         absl::StrAppend(out, ReasonName(cause.reason),
                                         cause.column.empty() ? "" : " in ", cause.column, " (",
                                         cause.count, ")");
                       });
}

// `refusals` is null unless they are why the request failed.
void WriteRefusal(const Request& request, const absl::Status& status, const Findings* refusals,
                  Reply& reply) {
  if (request.protocol == Protocol::kPredictStream) {
    reply = {absl::OkStatus(),
             StreamError(status, request.id,
                         refusals ? refusals->violations() : std::span<const Violation>())};
  } else if (refusals != nullptr) {
    Trailer trailer = TrailerOf(*refusals);
    reply = {std::move(trailer.status), std::move(trailer.details)};
  } else {
    reply = {status};
  }
}

}  // namespace

bool Engine::MayBeQuick(size_t bytes) {
  return static_cast<double>(bytes) * kNanosecondsPerByte <= kQuickNanoseconds;
}

bool Engine::Answer(const Arrival& arrival, absl::string_view padded, Patience patience,
                    Reply& reply) {
  Scorer& scorer = Scorer::OfThisThread();
  Target target;
  absl::Status status = Open(arrival, padded, scorer, target);
  if (status.ok() && IsLate(arrival)) {
    status = absl::DeadlineExceededError("the deadline passed before work on the request began.");
  }
  if (status.ok()) {
    const Predictor& predictor = target.version->predictor();
    if (patience != Patience::kAny && !IsQuick(scorer.request(), predictor)) return false;
    if (patience == Patience::kQuickAndSmallOnly && !HasSmallAnswer(scorer.request(), predictor)) {
      return false;
    }
    status = Score(target, scorer, reply);
  }
  if (status.ok()) {
    RecordAnswer(arrival, target, scorer);
    afterwork_.Offer(target.model, *target.version, scorer);
  } else {
    const Findings* refusals = absl::IsInvalidArgument(status) ? scorer.refusals() : nullptr;
    RecordRefusal(arrival, target, refusals, status.code());
    WriteRefusal(scorer.request(), status, refusals, reply);
  }
  return true;
}

void Engine::Refuse(const Arrival& arrival, absl::string_view padded, const absl::Status& status,
                    Reply& reply) {
  Scorer& scorer = Scorer::OfThisThread();
  Target target;
  Open(arrival, padded, scorer, target).IgnoreError();
  RecordRefusal(arrival, target, nullptr, status.code());
  WriteRefusal(scorer.request(), status, nullptr, reply);
}

// Finds the target even of a request that does not parse to its end, to count it there.
absl::Status Engine::Open(const Arrival& arrival, absl::string_view padded, Scorer& scorer,
                          Target& target) const {
  absl::Status status = scorer.Parse(arrival.protocol, padded, limits_);
  const Request& request = scorer.request();
  status.Update([&]() -> absl::Status {
    ASSIGN_OR_RETURN(std::shared_ptr<const Model> model, catalog_.Find(request.model));
    if (request.version == 0) {
      target.version = &model->Route(request.id);
    } else {
      ASSIGN_OR_RETURN(const Model::Member* member, model->Find(request.version));
      target.version = member->version.get();
    }
    target.model = std::move(model);
    return absl::OkStatus();
  }());
  return status;
}

absl::Status Engine::Score(const Target& target, Scorer& scorer, Reply& reply) const {
  const Version& version = *target.version;
  RETURN_IF_ERROR(
      scorer.Score(*target.model, version, limits_, version.unknown_values().taken_per_request()));
  version.writer().Write(scorer.request(), scorer.result(), reply.bytes);
  if (reply.bytes.size() > limits_.response_bytes) {
    return LimitError("the answer is too large", "--max-response-bytes", limits_.response_bytes);
  }
  reply.status = absl::OkStatus();
  return absl::OkStatus();
}

void Engine::RecordAnswer(const Arrival& arrival, const Target& target, const Scorer& scorer) {
  const Version& version = *target.version;
  version.drift().Observe(scorer.batch(), arrival.received);
  version.unknown_values().Add(scorer.batch().unknown_values());
  const Result result = scorer.result();
  version.counters().Update([&](Counts& counts) {
    counts.AddOddities(result.findings);
    counts.AddPredictions(version.predictor(), result.predictions, version.value_edges());
    if (result.refusals != nullptr) counts.AddViolations(*result.refusals);
    counts.AddRequest(absl::StatusCode::kOk, SecondsSince(arrival.received));
  });
}

void Engine::RecordRefusal(const Arrival& arrival, const Target& target, const Findings* refusals,
                           absl::StatusCode code) {
  (target.version ? target.version->counters() : unrouted_).Update([&](Counts& counts) {
    if (refusals != nullptr) counts.AddViolations(*refusals);
    counts.AddRequest(code, SecondsSince(arrival.received));
  });

  const std::optional<int64_t> left_out = refusal_lines_.Admit(Clock::now());
  if (!left_out) return;
  // The status's message is left out, since it quotes the request.
  std::vector<LogField> fields = {{"code", absl::StatusCodeToString(code)}};
  if (target.version != nullptr) {
    fields.push_back({"model", target.model->name()});
    fields.push_back({"version", target.version->number()});
  }
  if (refusals != nullptr) fields.push_back({"violations", Summary(*refusals)});
  if (*left_out > 0) fields.push_back({"lines_left_out", *left_out});
  Log(Level::kWarning, "request_refused", fields);
}

}  // namespace tabserve::server
