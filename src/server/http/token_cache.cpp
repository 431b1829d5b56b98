#include "server/http/token_cache.h"

#include "store/tokens.h"

namespace berth::serve {
namespace {

constexpr std::chrono::seconds kReadEvery{2};
constexpr std::chrono::seconds kCurrentFor{10};
constexpr std::chrono::seconds kLongestWait{1};

}  // namespace

TokenCache::TokenCache(SharedRecords& records, std::function<void(const std::string&)> log)
    : records_(records), log_(std::move(log)) {
  read();
  reader_ = std::jthread([this](const std::stop_token& stop) { keep_reading(stop); });
}

// How long the search takes tells only of hashes, which lead to no secret.
std::optional<Caller> TokenCache::find(std::string_view secret) const {
  const std::string hash = token_hash(secret);
  const std::scoped_lock lock(mutex_);
  const auto found = by_hash_.find(hash);
  return found == by_hash_.end() ? std::nullopt : std::optional(found->second);
}

bool TokenCache::is_current() const {
  const std::scoped_lock lock(mutex_);
  return Clock::now() - read_ < kCurrentFor;
}

void TokenCache::catch_up() {
  std::unique_lock lock(mutex_);
  const Clock::time_point asked = Clock::now();
  wanted_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, kLongestWait, [&] { return tried_ >= asked; });
}

void TokenCache::read() {
  const Clock::time_point began = Clock::now();
  decltype(by_hash_) by_hash;
  for (const TokenRecord& token : records_.insist(stored_tokens)) {
    by_hash[token.hash] = {token.name,
                           token.role == TokenRole::kOperator ? Clearance::kOperator : Clearance::kViewer};
  }
  const std::scoped_lock lock(mutex_);
  by_hash_.swap(by_hash);
  read_ = began;
}

void TokenCache::keep_reading(const std::stop_token& stop) {
  bool failing = false;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait_for(lock, stop, kReadEvery, [this] { return wanted_; });
    if (stop.stop_requested()) return;
    wanted_ = false;
    const Clock::time_point began = Clock::now();
    lock.unlock();
    try {
      read();
      if (std::exchange(failing, false)) log_("The tokens can be read again.");
    } catch (const std::exception& error) {
      if (!std::exchange(failing, true)) log_(std::string("The tokens cannot be read: ") + error.what());
    }
    lock.lock();
    tried_ = began;
    changed_.notify_all();
  }
}

}  // namespace berth::serve
