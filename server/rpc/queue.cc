#include "tabserve/server/rpc/queue.h"

#include <chrono>
#include <utility>

namespace tabserve::server {

Call::Call(Queue& queue) : queue_(queue) { ++queue_.users_; }

Call::~Call() {
  if (is_ticking_) queue_.ticking_.erase(this);
  queue_.Release();
}

void Call::StartTicking() {
  is_ticking_ = true;
  queue_.ticking_.insert(this);
  queue_.ScheduleTick();
}

void Queue::Start() {
  thread_ = std::thread([this] { Run(); });
}

void Queue::Stop() {
  grpc::Alarm alarm;
  Tag release = Tag::To<&Queue::Release>(this);
  Post(alarm, release);
  thread_.join();
}

void Queue::Release(bool /*ok*/) {
  if (--users_ > 0) return;
  // gRPC aborts if an operation starts on a queue that is shut down, and now none can.
  if (tick_is_scheduled_) tick_alarm_.Cancel();
  events_->Shutdown();
}

void Queue::Run() {
  void* tag = nullptr;
  bool ok = false;
  while (events_->Next(&tag, &ok)) static_cast<Tag*>(tag)->Run(ok);
}

void Queue::Post(grpc::Alarm& alarm, Tag& tag) const {
  alarm.Set(events_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC), &tag);
}

void Queue::ScheduleTick() {
  if (std::exchange(tick_is_scheduled_, true)) return;
  tick_alarm_.Set(events_.get(), std::chrono::system_clock::now() + std::chrono::milliseconds(200),
                  &tick_);
}

void Queue::OnTick(bool /*ok*/) {
  tick_is_scheduled_ = false;
  for (Call* call : ticking_) call->Tick();
  if (!ticking_.empty()) ScheduleTick();
}

}  // namespace tabserve::server
