// One connection to the records, at which threads take turns. A server that has fallen silent takes many
// seconds to fail, so the others do not queue behind the thread that is finding that out.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "base/units.h"
#include "store/database.h"
#include "store/state_place.h"

namespace berth::serve {

class SharedRecords {
 public:
  explicit SharedRecords(const StatePlace& place, Millis patience_ms = 5 * kSecond)
      : database_(place), patience_(patience_ms) {}

  // Throws a StorageError, without trying, while the records are known to be silent.
  template <typename Work>
  auto use(const Work& work) {
    return in_turn(false, work);
  }

  // It always tries, however long that takes, and so finds out when the silence ends.
  template <typename Work>
  auto insist(const Work& work) {
    return in_turn(true, work);
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Turn {
    Turn(SharedRecords& given, bool insists) : records(given) { records.take_turn(insists); }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { records.end_turn(std::move(failure)); }

    SharedRecords& records;
    std::optional<StorageError> failure;
  };

  template <typename Work>
  auto in_turn(bool insists, const Work& work) {
    Turn turn(*this, insists);
    try {
      return work(database_);
    } catch (const StorageError& error) {
      turn.failure = error;
      throw;
    }
  }

  void take_turn(bool insists);
  void end_turn(std::optional<StorageError> failure);

  Database database_;
  std::chrono::milliseconds patience_;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  std::optional<Clock::time_point> taken_at_;
  std::optional<StorageError> silence_;  // How the latest turn failed, if it was slow to.
  Clock::time_point ended_at_;
};

}  // namespace berth::serve
