#pragma once

#include <mutex>

#include "store/database.h"
#include "store/state_place.h"

namespace berth::serve {

// One connection to the records, at which threads take turns.
class SharedRecords {
 public:
  explicit SharedRecords(const StatePlace& place) : database_(place) {}

  template <typename Work>
  auto use(const Work& work) {
    const std::scoped_lock lock(mutex_);
    return work(database_);
  }

 private:
  std::mutex mutex_;
  Database database_;
};

}  // namespace berth::serve
