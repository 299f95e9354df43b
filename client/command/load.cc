#include "tabserve/client_command/load.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/impl/codegen/proto_utils.h"

#include "tabserve/client/wire.h"

namespace tabserve::client {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::chrono::system_clock::time_point After(double seconds) {
  return std::chrono::system_clock::now() + std::chrono::microseconds(std::llround(seconds * 1e6));
}

// Hands out the requests until the load is over, and keeps the score.
class Schedule {
 public:
  explicit Schedule(const Load& load) : load_(load) {
    for (const std::string& request : load.requests) {
      const grpc::Slice slice(request);
      requests_.emplace_back(&slice, 1);
    }
    start_ = Clock::now();
  }

  bool HasMore() const {
    return started_ < load_.max_calls && SecondsSince(start_) < load_.seconds;
  }
  // Not positive if the next call is due.
  double SecondsToNext() const {
    return load_.rate > 0 ? static_cast<double>(started_) / load_.rate - SecondsSince(start_) : 0;
  }
  const grpc::ByteBuffer& Next() { return requests_[started_++ % requests_.size()]; }

  void Record(Clock::time_point sent, const absl::Status& status) {
    if (status.ok()) {
      report_.latencies.push_back(static_cast<float>(SecondsSince(sent)));
    } else {
      ++report_.failures;
      report_.first_failure.Update(status);
    }
  }

  LoadReport Finish() && {
    report_.seconds = SecondsSince(start_);
    std::ranges::sort(report_.latencies);
    return std::move(report_);
  }

 private:
  const Load& load_;
  std::vector<grpc::ByteBuffer> requests_;
  size_t started_ = 0;
  Clock::time_point start_;
  LoadReport report_;
};

void RunCalls(grpc::GenericStub& stub, const Load& load, Schedule& schedule) {
  struct Call {
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer response;
    grpc::Status status;
    Clock::time_point sent = Clock::now();
  };
  grpc::CompletionQueue queue;
  size_t open = 0;
  while (open > 0 || schedule.HasMore()) {
    const bool has_room = open < load.in_flight && schedule.HasMore();
    const double wait = has_room ? std::min(schedule.SecondsToNext(), load.seconds) : load.seconds;
    if (has_room && wait <= 0) {
      // The queue owns the call until it hands it back.
      Call* call = new Call;
      call->context.set_deadline(std::chrono::system_clock::now() + load.timeout);
      call->reader = stub.PrepareUnaryCall(&call->context, load.method, schedule.Next(), &queue);
      call->reader->StartCall();
      call->reader->Finish(&call->response, &call->status, call);
      ++open;
      continue;
    }
    void* tag = nullptr;
    bool ok = false;
    if (queue.AsyncNext(&tag, &ok, After(wait)) != grpc::CompletionQueue::GOT_EVENT) continue;
    const std::unique_ptr<Call> call(static_cast<Call*>(tag));
    schedule.Record(call->sent, FromGrpc(call->status));
    --open;
  }
}

absl::Status StatusOfMessage(grpc::ByteBuffer& bytes) {
  v1::PredictStreamResponse message;
  const grpc::Status parsed =
      grpc::SerializationTraits<v1::PredictStreamResponse>::Deserialize(&bytes, &message);
  return parsed.ok() ? StatusOf(message) : FromGrpc(parsed);
}

// Keeps a window of messages open on one stream. It is refilled once half of it is free, so that
// several messages share a packet.
class StreamRun {
 public:
  StreamRun(grpc::GenericStub& stub, const Load& load, Schedule& schedule)
      : schedule_(schedule), window_(load.in_flight) {
    context_.set_deadline(After(load.seconds) + load.timeout);
    stream_ = stub.PrepareCall(&context_, load.method, &queue_);
  }

  void Run() {
    stream_->StartCall(&is_writing_);
    Await();
    stream_->Read(&response_, &is_reading_);
    is_reading_ = true;
    for (Write(); is_reading_ || is_writing_; Write()) Await();

    grpc::Status ending;
    stream_->Finish(&ending, &ending);
    Await();
    // Even a stream that fails before its first message counts as one failure.
    if (!ending.ok() && sent_.empty()) sent_.emplace_back();
    const absl::Status lost =
        ending.ok() ? absl::UnavailableError("the server ended the stream.") : FromGrpc(ending);
    for (const Clock::time_point sent : sent_) schedule_.Record(sent, lost);
  }

 private:
  void Await() {
    void* tag = nullptr;
    bool ok = false;
    queue_.Next(&tag, &ok);
    if (tag == &is_writing_) {
      is_writing_ = false;
      is_closed_ = is_closed_ || !ok;
    } else if (tag == &is_reading_) {
      is_reading_ = ok && !sent_.empty();
      if (!is_reading_) return;
      schedule_.Record(sent_.front(), StatusOfMessage(response_));
      sent_.pop_front();
      stream_->Read(&response_, &is_reading_);
    }
  }

  void Write() {
    if (is_writing_ || is_closed_ || !is_reading_) return;
    if (!schedule_.HasMore()) {
      is_writing_ = is_closed_ = true;
      stream_->WritesDone(&is_writing_);
      return;
    }
    if (to_write_ == 0 && sent_.size() <= window_ / 2) to_write_ = window_ - sent_.size();
    if (to_write_ == 0) return;
    grpc::WriteOptions options;
    // A hint on a stream's first write would hold back its headers for good.
    if (--to_write_ > 0 && has_written_) options.set_buffer_hint();
    is_writing_ = has_written_ = true;
    sent_.push_back(Clock::now());
    stream_->Write(schedule_.Next(), options, &is_writing_);
  }

  Schedule& schedule_;
  const size_t window_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  grpc::ByteBuffer response_;
  // When each unanswered message was sent.
  std::deque<Clock::time_point> sent_;
  size_t to_write_ = 0;
  // The addresses of these two are the tags of the operations that they stand for.
  bool is_writing_ = false;
  bool is_reading_ = false;
  bool has_written_ = false;
  bool is_closed_ = false;
};

}  // namespace

double LoadReport::Percentile(double percent) const {
  if (latencies.empty()) return 0;
  const double rank = std::ceil(percent * static_cast<double>(latencies.size()) / 100);
  return latencies[std::clamp<size_t>(static_cast<size_t>(rank), 1, latencies.size()) - 1];
}

LoadReport RunLoad(const std::shared_ptr<grpc::Channel>& channel, const Load& load) {
  grpc::GenericStub stub(channel);
  Schedule schedule(load);
  if (load.method == kPredictStreamMethod) {
    StreamRun(stub, load, schedule).Run();
  } else {
    RunCalls(stub, load, schedule);
  }
  return std::move(schedule).Finish();
}

}  // namespace tabserve::client
