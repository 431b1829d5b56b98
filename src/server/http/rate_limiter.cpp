#include "server/http/rate_limiter.h"

#include <algorithm>

namespace berth::serve {

bool RateLimiter::admit(std::string_view key, const Rate& rate, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  Clock::time_point& empty_at = bucket(key, now);
  const Clock::time_point later = std::max(empty_at, now) + rate.every;
  if (later - now > rate.burst * rate.every) return false;
  empty_at = later;
  return true;
}

RateLimiter::Clock::time_point& RateLimiter::bucket(std::string_view key, Clock::time_point now) {
  if (const auto found = empty_at_.find(key); found != empty_at_.end()) return found->second;
  if (empty_at_.size() >= kMostKeys && now >= next_sweep_) {
    std::erase_if(empty_at_, [now](const auto& entry) { return entry.second <= now; });
    next_sweep_ = now + std::chrono::seconds(1);
  }
  return empty_at_.size() < kMostKeys ? empty_at_[std::string(key)] : shared_empty_at_;
}

}  // namespace berth::serve
