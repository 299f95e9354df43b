#include "tabserve/server/rpc/calls.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>
#include <utility>

namespace tabserve::server {
namespace {

class UnaryCall final : public Call {
 public:
  UnaryCall(CallSupport& support, Queue& queue, Protocol protocol)
      : Call(queue), support_(support) {
    exchange_.arrival.protocol = protocol;
    grpc::ServerCompletionQueue* events = queue.events();
    if (protocol == Protocol::kPredict) {
      support.prediction.RequestPredict(&context_, &exchange_.request, &responder_, events, events,
                                        &arrived_);
    } else {
      support.inference.RequestModelInfer(&context_, &exchange_.request, &responder_, events,
                                          events, &arrived_);
    }
  }

 private:
  void OnArrived(bool ok) {
    if (!ok) return OnFinished(ok);
    new UnaryCall(support_, queue(), exchange_.arrival.protocol);
    exchange_.arrival.received = Clock::now();
    exchange_.arrival.deadline = context_.deadline();
    const bool is_answered = support_.dispatcher.Dispatch(exchange_, [this] { Finish(); });
    if (!is_answered || exchange_.share) StartTicking();
    if (is_answered) Finish();
  }

  void Finish() {
    if (exchange_.share) sending_since_ = Clock::now();
    responder_.Finish(exchange_.response, exchange_.status, &finished_);
  }

  void Tick() override {
    if (support_.dispatcher.IsInTheWay(sending_since_)) context_.TryCancel();
  }

  void OnFinished(bool /*ok*/) { delete this; }

  CallSupport& support_;
  grpc::ServerContext context_;
  grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> responder_{&context_};
  Exchange exchange_;
  // A worker may set it.
  std::atomic<Clock::time_point> sending_since_ = Clock::time_point::max();
  Tag arrived_ = Tag::To<&UnaryCall::OnArrived>(this);
  Tag finished_ = Tag::To<&UnaryCall::OnFinished>(this);
};

// Reads and answers one message at a time, while earlier answers are being written. Reading stops
// while too many answers wait, and HTTP/2's flow control then stops the client.
class StreamCall final : public Call {
 public:
  StreamCall(CallSupport& support, Queue& queue) : Call(queue), support_(support) {
    support.prediction.RequestPredictStream(&context_, &stream_, queue.events(), queue.events(),
                                            &arrived_);
  }

 private:
  static constexpr size_t kMostWaitingAnswers = 64;
  static constexpr size_t kMostWaitingBytes = 256 << 10;

  enum class Input : uint8_t { kIdle, kReading, kScoring };
  enum class Output : uint8_t { kIdle, kPausing, kWriting, kFinishing, kFinished };

  struct Answer {
    grpc::ByteBuffer message;
    ByteBudget::Share share;
    // Set if it has a share.
    Clock::time_point ready = Clock::time_point::max();
  };

  void OnArrived(bool ok) {
    if (!ok) {
      delete this;
      return;
    }
    new StreamCall(support_, queue());
    StartTicking();
    exchange_.arrival = {.protocol = Protocol::kPredictStream, .deadline = context_.deadline()};
    if (++support_.open_streams > support_.max_streams) {
      ending_ = ToGrpc(LimitError("too many streams are open", "--max-streams",
                                  support_.max_streams, "Try again later, or share a stream."));
    }
    Advance();
  }

  void OnRead(bool ok) {
    input_ = Input::kIdle;
    if (!ok && !ending_) ending_ = grpc::Status::OK;
    if (ending_) return Advance();
    input_ = Input::kScoring;
    exchange_.arrival.received = Clock::now();
    const auto done = [this] { queue().Post(scored_alarm_, scored_); };
    if (support_.dispatcher.Dispatch(exchange_, done)) OnScored(true);
  }

  void OnScored(bool /*ok*/) {
    input_ = Input::kIdle;
    was_active_ = true;
    waiting_bytes_ += exchange_.response.Length();
    Answer& answer = waiting_.emplace_back();
    answer.message.Swap(&exchange_.response);
    answer.share = std::move(exchange_.share);
    if (answer.share) answer.ready = Clock::now();
    ReadIfThereIsRoom();
    if (output_ != Output::kIdle) return;
    // If the next message is here already, it is answered before this pause ends, and the answers
    // then leave in one system call.
    output_ = Output::kPausing;
    queue().Post(pause_alarm_, written_);
  }

  void OnWritten(bool ok) {
    if (output_ == Output::kWriting) {
      waiting_bytes_ -= waiting_.front().message.Length();
      waiting_.pop_front();
    }
    output_ = Output::kIdle;
    // The client is gone. Any answers that wait fail to be written in their turn.
    if (!ok && !ending_) ending_ = grpc::Status::CANCELLED;
    Advance();
  }

  void OnFinished(bool /*ok*/) {
    output_ = Output::kFinished;
    Advance();
  }

  void Tick() override {
    const auto is_in_the_way = [this](const Answer& answer) {
      return support_.dispatcher.IsInTheWay(answer.ready);
    };
    if (std::ranges::any_of(waiting_, is_in_the_way)) context_.TryCancel();

    // A stream that has gone quiet must not hold up a server that is closing.
    const bool is_quiet = !std::exchange(was_active_, false) && input_ == Input::kReading;
    if (!is_quiet || ending_ || !support_.lifecycle.is_closing()) return;
    ending_ = grpc::Status(grpc::StatusCode::UNAVAILABLE, "the server is shutting down.");
    Advance();
  }

  void ReadIfThereIsRoom() {
    if (input_ != Input::kIdle || ending_) return;
    if (waiting_.size() >= kMostWaitingAnswers || waiting_bytes_ >= kMostWaitingBytes) return;
    input_ = Input::kReading;
    stream_.Read(&exchange_.request, &read_);
  }

  void Write() {
    output_ = Output::kWriting;
    grpc::WriteOptions options;
    // The first write carries the headers, and holding it back hangs the call.
    if (std::exchange(has_written_, true) && waiting_.size() > 1) options.set_buffer_hint();
    stream_.Write(waiting_.front().message, options, &written_);
  }

  // Starts whatever can start. It may delete the call.
  void Advance() {
    ReadIfThereIsRoom();
    if (output_ == Output::kIdle && !waiting_.empty()) {
      Write();
    } else if (output_ == Output::kIdle && ending_ && input_ != Input::kScoring) {
      output_ = Output::kFinishing;
      --support_.open_streams;
      stream_.Finish(*ending_, &finished_);
    } else if (output_ == Output::kFinished && input_ == Input::kIdle) {
      delete this;
    }
  }

  CallSupport& support_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  Exchange exchange_;
  std::deque<Answer> waiting_;
  size_t waiting_bytes_ = 0;

  Input input_ = Input::kIdle;
  Output output_ = Output::kIdle;
  // Set once nothing more will be answered: the status to finish with.
  std::optional<grpc::Status> ending_;
  bool has_written_ = false;
  bool was_active_ = true;

  grpc::Alarm scored_alarm_;
  grpc::Alarm pause_alarm_;
  Tag arrived_ = Tag::To<&StreamCall::OnArrived>(this);
  Tag read_ = Tag::To<&StreamCall::OnRead>(this);
  Tag scored_ = Tag::To<&StreamCall::OnScored>(this);
  Tag written_ = Tag::To<&StreamCall::OnWritten>(this);
  Tag finished_ = Tag::To<&StreamCall::OnFinished>(this);
};

}  // namespace

void AcceptPredictions(CallSupport& support, Queue& queue) {
  // A call that finds none waiting takes a slower path through gRPC.
  constexpr int kWaitingCalls = 32;
  for (int i = 0; i < kWaitingCalls; ++i) {
    new UnaryCall(support, queue, Protocol::kPredict);
    new UnaryCall(support, queue, Protocol::kOpenInference);
  }
  new StreamCall(support, queue);
}

}  // namespace tabserve::server
