#include "app/serve/shared_records.h"

namespace berth::serve {

void SharedRecords::take_turn(bool insists) {
  std::unique_lock lock(mutex_);
  if (insists) turn_ended_.wait(lock, [this] { return !taken_at_; });
  while (!insists) {
    // If nobody has insisted for a while, this is the one that tries.
    if (silence_ && (taken_at_ || Clock::now() < ended_at_ + patience_)) throw StorageError(*silence_);
    if (!taken_at_) break;
    const Clock::time_point deadline = *taken_at_ + patience_;
    if (Clock::now() >= deadline)
      throw StorageError(database_.path().string(),
                         "has not answered for " + duration_text(patience_.count()));
    turn_ended_.wait_until(lock, deadline);
  }
  taken_at_ = Clock::now();
}

// A quick failure, as of a refused connection or a full disk, keeps nobody waiting.
void SharedRecords::end_turn(std::optional<StorageError> failure) {
  const std::scoped_lock lock(mutex_);
  ended_at_ = Clock::now();
  const bool was_slow = ended_at_ - taken_at_.value_or(ended_at_) >= patience_ / 2;
  silence_ = was_slow ? std::move(failure) : std::nullopt;
  taken_at_.reset();
  turn_ended_.notify_all();
}

}  // namespace berth::serve
