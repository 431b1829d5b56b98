// What the loops of one replica know of each other. Any thread may use it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "store/alerts.h"

namespace berth::serve {

class Roster {
 public:
  // A scope is a cluster, or all the services.
  void set_scopes(std::int64_t count) {
    with_lock([&] { scopes_ = count; });
  }
  void set_replicas(std::int64_t count) {
    with_lock([&] { replicas_ = count; });
  }

  void count_owned(int change) {
    with_lock([&] { owned_ += change; });
  }
  bool has_its_share() const {
    return with_lock([&] { return owned_ >= share(); });
  }
  // If this replica owns more than its share, it counts one less, and the caller must let go of that one.
  bool shed() {
    return with_lock([&] { return owned_ > share() && owned_-- > 0; });
  }

  void show_alerts(const std::string& scope, std::vector<Alert> alerts) {
    with_lock([&] { alerts_[scope] = std::move(alerts); });
  }
  std::vector<Alert> alerts(const std::string& scope) {
    return with_lock([&] { return alerts_[scope]; });
  }

 private:
  std::int64_t share() const { return (scopes_ + replicas_ - 1) / replicas_; }

  template <typename Work>
  std::invoke_result_t<Work> with_lock(const Work& work) const {
    const std::scoped_lock lock(mutex_);
    return work();
  }

  mutable std::mutex mutex_;
  std::int64_t scopes_ = 1;
  std::int64_t replicas_ = 1;
  std::int64_t owned_ = 0;
  std::map<std::string, std::vector<Alert>> alerts_;
};

}  // namespace berth::serve
