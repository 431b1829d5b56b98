#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "control/services.h"

namespace berth {

// One thread's connections.
struct ServiceTools {
  std::unique_ptr<ServiceMetrics> metrics;
  std::unique_ptr<Workloads> workloads;
};

// Threads that take tasks in turn. Tasks that have not begun when it ends are dropped.
class Crew {
 public:
  using Task = std::function<void(ServiceTools&)>;

  Crew(std::size_t size, const std::function<ServiceTools()>& make_tools) {
    for (std::size_t index = 0; index < size; ++index)
      threads_.emplace_back(
          [this, tools = make_tools()](const std::stop_token& stop) mutable { work(stop, tools); });
  }

  void post(Task task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    posted_.notify_one();
  }
  void ask_to_stop() {
    for (std::jthread& thread : threads_) thread.request_stop();
  }
  void join() { threads_.clear(); }

 private:
  void work(const std::stop_token& stop, ServiceTools& tools) {
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, stop, [this] { return !tasks_.empty(); }) && !stop.stop_requested()) {
      const Task task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task(tools);
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<Task> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace berth
