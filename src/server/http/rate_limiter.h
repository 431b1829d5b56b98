// A leaky bucket for each key, in bounded memory. Any thread may use it.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace berth::serve {

class RateLimiter {
 public:
  using Clock = std::chrono::steady_clock;
  struct Rate {
    Clock::duration every;
    std::int64_t burst = 1;
  };

  // Beyond so many busy keys, newcomers share one bucket.
  static constexpr std::size_t kMostKeys = 10'000;

  // Whether one more request is within the rate. One that is not costs nothing.
  bool admit(std::string_view key, const Rate& rate, Clock::time_point now = Clock::now());

 private:
  Clock::time_point& bucket(std::string_view key, Clock::time_point now);

  std::mutex mutex_;
  std::map<std::string, Clock::time_point, std::less<>> empty_at_;
  Clock::time_point shared_empty_at_;
  Clock::time_point next_sweep_;
};

}  // namespace berth::serve
