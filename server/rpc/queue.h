// A completion queue and the thread that runs its calls. A call's events all run on that thread, so
// calls need no locks.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <thread>

#include "absl/container/flat_hash_set.h"
#include "grpcpp/alarm.h"
#include "grpcpp/completion_queue.h"

namespace tabserve::server {

// What gRPC hands back when an operation is over.
class Tag {
 public:
  // Calls `(owner->*Method)(ok)`.
  template <auto Method, typename Owner>
  static Tag To(Owner* owner) {
    return Tag(owner, [](void* self, bool ok) { (static_cast<Owner*>(self)->*Method)(ok); });
  }

  void Run(bool ok) const { run_(owner_, ok); }

 private:
  Tag(void* owner, void (*run)(void*, bool)) : owner_(owner), run_(run) {}

  void* owner_;
  void (*run_)(void*, bool);
};

class Queue;

// A call, from the wait for it to its end. It owns itself: it is made with new, makes its successor
// once it is under way, and deletes itself when its last operation is over.
class Call {
 public:
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

 protected:
  explicit Call(Queue& queue);
  virtual ~Call();

  // From now on Tick is called a few times a second. It must not delete the call.
  void StartTicking();
  virtual void Tick() {}

  Queue& queue() const { return queue_; }

 private:
  friend class Queue;

  Queue& queue_;
  bool is_ticking_ = false;
};

class Queue {
 public:
  explicit Queue(std::unique_ptr<grpc::ServerCompletionQueue> events)
      : events_(std::move(events)) {}

  // Call this once the first calls are waiting.
  void Start();
  // Call this once the server has been shut down. It returns when the last call has ended.
  void Stop();

  // Whether any call is waiting or under way. Any thread may ask, before Stop.
  bool has_calls() const { return users_ > 1; }

  grpc::ServerCompletionQueue* events() const { return events_.get(); }

  // Runs `tag` after the events that are already waiting. Any thread may call this.
  void Post(grpc::Alarm& alarm, Tag& tag) const;

 private:
  friend class Call;

  void Run();
  void Release(bool ok = true);
  void ScheduleTick();
  void OnTick(bool ok);

  std::unique_ptr<grpc::ServerCompletionQueue> events_;
  // The calls, and one more until Stop.
  std::atomic<size_t> users_ = 1;
  absl::flat_hash_set<Call*> ticking_;
  bool tick_is_scheduled_ = false;
  grpc::Alarm tick_alarm_;
  Tag tick_ = Tag::To<&Queue::OnTick>(this);
  std::thread thread_;
};

}  // namespace tabserve::server
