// Progress on standard error. Any thread may call `update`, and often.
// A terminal gets a bar that is erased on destruction; a log gets a plain line now and then.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <ostream>
#include <string>

namespace berth {

class ProgressBar {
 public:
  using Instant = std::chrono::steady_clock::time_point;
  using Clock = std::function<Instant()>;

  ProgressBar(std::ostream& stream, bool is_terminal, std::string label,
              Clock clock = std::chrono::steady_clock::now);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // From 0 to 1. The bar never moves back, since threads report out of order.
  void update(double fraction);

 private:
  void draw();

  std::mutex mutex_;
  std::ostream& stream_;
  bool is_terminal_;
  std::string label_;
  Clock clock_;
  Instant last_shown_;
  double fraction_ = 0;
  std::size_t drawn_width_ = 0;
};

}  // namespace berth
