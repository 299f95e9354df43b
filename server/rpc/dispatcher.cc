#include "tabserve/server/rpc/dispatcher.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "tabserve/base/buffer.h"
#include "tabserve/base/memory.h"

namespace tabserve::server {
namespace {

// A worker gets about a tenth of a core that quick requests are also using, so neither starves.
constexpr int kWorkerNiceness = 10;

constexpr absl::string_view kRetry = "Try again shortly.";

// The memory that a thread reuses from one request to the next.
struct Buffers {
  std::vector<grpc::Slice> slices;
  Buffer<char> request;
  Reply reply;
};
thread_local Buffers buffers;

void FreeThreadMemory() {
  // Swapped out, since a string that is assigned an empty one keeps its capacity.
  std::exchange(buffers, {});
  Scorer::OfThisThread() = Scorer();
}

// The message in one padded piece, which lasts until the thread's next call.
absl::string_view Flatten(const grpc::ByteBuffer& message) {
  char* next = RoomFor(message.Length() + kTextPadding, buffers.request);
  if (message.Dump(&buffers.slices).ok()) {
    for (const grpc::Slice& slice : buffers.slices) {
      next = std::copy_n(reinterpret_cast<const char*>(slice.begin()), slice.size(), next);
    }
  }
  buffers.slices.clear();
  std::fill_n(next, kTextPadding, 0);
  return {buffers.request.data(), static_cast<size_t>(next - buffers.request.data())};
}

// In overload, the request at the head of the queue is always one that is about to expire. Starting
// on each of those would keep the workers busy with answers that all come too late.
bool IsNearlyLate(const Arrival& arrival, Clock::time_point now, Clock::duration usual_duration) {
  const auto left = arrival.deadline - std::chrono::system_clock::now();
  const Clock::duration waited = now - arrival.received;
  return left < waited && (left < waited / 4 || left < 2 * usual_duration);
}

void Deliver(const Reply& reply, Exchange& exchange) {
  exchange.request.Clear();
  if (!reply.status.ok()) {
    exchange.status = ToGrpc(reply.status, reply.bytes);
    return;
  }
  grpc::Slice slice(reply.bytes.size());
  auto* const bytes = const_cast<uint8_t*>(slice.begin());
  AdviseFilling(bytes, slice.size());
  std::memcpy(bytes, reply.bytes.data(), slice.size());
  grpc::ByteBuffer(&slice, 1).Swap(&exchange.response);
}

}  // namespace

grpc::Status ToGrpc(const absl::Status& status, const std::string& details) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message()), details};
}

Dispatcher::Dispatcher(const Options& options, Engine& engine)
    : engine_(engine),
      in_flight_(options.overload.max_in_flight_bytes),
      send_timeout_(Seconds(options.overload.send_timeout_seconds)),
      workers_({.threads = options.threads,
                .max_queued = options.overload.max_queued,
                .niceness = kWorkerNiceness,
                .on_idle = FreeThreadMemory}) {}

bool Dispatcher::Dispatch(Exchange& exchange, std::function<void()> done) {
  const size_t bytes = exchange.request.Length();
  if (const size_t limit = engine_.limits().request_bytes; bytes > limit) {
    Refuse(exchange, LimitError(absl::StrCat("the request has ", bytes, " bytes"),
                                "--max-request-bytes", limit));
    return true;
  }
  if (Engine::MayBeQuick(bytes) && AnswerIfQuick(exchange)) return true;

  exchange.share = in_flight_.TryTake(bytes);
  if (!exchange.share) {
    RefuseForLackOfRoom(exchange);
    return true;
  }
  const bool queued = workers_.TrySubmit([this, &exchange, done = std::move(done)] {
    AnswerOnWorker(exchange);
    done();
  });
  if (queued) return false;
  exchange.share = nullptr;
  Refuse(exchange, LimitError("too many requests are waiting", "--max-queued",
                              workers_.max_queued(), kRetry));
  return true;
}

bool Dispatcher::AnswerIfQuick(Exchange& exchange) {
  using enum Engine::Patience;
  if (!Answer(exchange, in_flight_.is_overdrawn() ? kQuickAndSmallOnly : kQuickOnly)) return false;
  if (const size_t bytes = exchange.response.Length(); bytes > Engine::kSmallAnswerBytes) {
    exchange.share = in_flight_.Take(bytes);
  }
  return true;
}

void Dispatcher::AnswerOnWorker(Exchange& exchange) {
  thread_local Clock::duration last_duration{};
  const Clock::time_point start = Clock::now();
  // Answers can be far larger than the requests that were let in.
  if (in_flight_.is_overdrawn()) {
    RefuseForLackOfRoom(exchange);
  } else if (IsNearlyLate(exchange.arrival, start, last_duration) && workers_.has_queued_jobs()) {
    Refuse(exchange, absl::ResourceExhaustedError(absl::StrCat(
                         "the server is too busy to answer before the deadline. ", kRetry)));
  } else {
    Answer(exchange, Engine::Patience::kAny);
    last_duration = Clock::now() - start;
  }
  exchange.share = in_flight_.Take(exchange.response.Length());
}

bool Dispatcher::Answer(Exchange& exchange, Engine::Patience patience) {
  try {
    const absl::string_view request = Flatten(exchange.request);
    if (patience == Engine::Patience::kAny) exchange.request.Clear();
    if (!engine_.Answer(exchange.arrival, request, patience, buffers.reply)) return false;
    Deliver(buffers.reply, exchange);
  } catch (const std::bad_alloc&) {
    FreeThreadMemory();
    Refuse(exchange, absl::ResourceExhaustedError("the server is out of memory. Send fewer rows."));
  }
  return true;
}

void Dispatcher::RefuseForLackOfRoom(Exchange& exchange) {
  last_shortage_ = Clock::now();
  Refuse(exchange, LimitError("too many large requests and answers are in flight",
                              "--max-in-flight-bytes", in_flight_.limit(), kRetry));
}

void Dispatcher::Refuse(Exchange& exchange, const absl::Status& status) {
  // Reading a large request just to learn its model would add to the overload.
  const bool is_small = Engine::MayBeQuick(exchange.request.Length());
  engine_.Refuse(exchange.arrival, is_small ? Flatten(exchange.request) : "", status,
                 buffers.reply);
  Deliver(buffers.reply, exchange);
}

}  // namespace tabserve::server
