#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "tabserve/server/clock.h"

namespace tabserve::server {

// Calls `work` after each `interval`, until the thread that is returned is destroyed.
inline std::jthread Repeat(Clock::duration interval, std::function<void()> work) {
  return std::jthread([interval, work = std::move(work)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) work();
  });
}

}  // namespace tabserve::server
