// Rounds run on threads of their own, and only the duty's thread has the records. This is where a round
// waits until its write is in them.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <string>
#include <utility>

#include "app/scale/service_loop.h"

namespace berth::serve {

class WriteRequests {
 public:
  // False unless the journal took it in time.
  bool ask(const std::string& service, const ScaleChange& change) {
    std::future<bool> answer;
    {
      const std::scoped_lock lock(mutex_);
      if (closed_) return false;
      answer = waiting_.emplace_back(service, change, Clock::now() + kPatience).answer.get_future();
    }
    return answer.wait_for(kPatience) == std::future_status::ready && answer.get();
  }

  // If `journal` throws, the rest are refused.
  void answer(const WriteJournal& journal) {
    for (Request& request : take(false)) {
      if (Clock::now() < request.lapses) request.granted = journal(request.service, request.change);
    }
  }

  // Refuses those that wait, and all later ones.
  void close() { take(true); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kPatience{3};

  // It answers when it is destroyed.
  struct Request {
    Request(std::string name, ScaleChange asked, Clock::time_point end)
        : service(std::move(name)), change(asked), lapses(end) {}
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;
    ~Request() { answer.set_value(granted); }

    std::string service;
    ScaleChange change;
    Clock::time_point lapses;
    bool granted = false;
    std::promise<bool> answer;
  };

  std::list<Request> take(bool closes) {
    const std::scoped_lock lock(mutex_);
    closed_ = closed_ || closes;
    return std::exchange(waiting_, {});
  }

  std::mutex mutex_;
  std::list<Request> waiting_;
  bool closed_ = false;
};

}  // namespace berth::serve
