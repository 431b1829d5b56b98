// The tokens, kept in memory by a thread of its own, so that no request waits for the records.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "app/serve/shared_records.h"
#include "server/route.h"

namespace berth::serve {

class TokenCache {
 public:
  // Throws a StorageError if they cannot be read at first.
  TokenCache(SharedRecords& records, std::function<void(const std::string&)> log);

  std::optional<Caller> find(std::string_view secret) const;
  // False once the records have been out of reach for so long that a revocation may have been missed.
  bool is_current() const;
  // Has them read again, for the sake of one that was just made. It waits a second at most.
  void catch_up();

 private:
  using Clock = std::chrono::steady_clock;

  void read();
  void keep_reading(const std::stop_token& stop);

  SharedRecords& records_;
  std::function<void(const std::string&)> log_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, Caller, std::less<>> by_hash_;
  // When the latest read began, and the latest that succeeded.
  Clock::time_point tried_;
  Clock::time_point read_;
  bool wanted_ = false;
  std::jthread reader_;
};

}  // namespace berth::serve
