// What one cluster's loop shows to the threads that answer requests. Any thread may use it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "app/serve/cluster_view.h"
#include "config/loop_settings.h"

namespace berth::serve {

class PlacementDesk;

class ClusterBoard {
 public:
  struct Status {
    bool owned = false;   // By this replica.
    std::string problem;  // Why the latest look failed. Empty if it did not.
    std::int64_t looks = 0;
    std::int64_t failed_looks = 0;
    std::int64_t actions_done = 0;
    std::int64_t actions_failed = 0;
  };

  ClusterBoard(std::string name, std::string platform, LoopSettings settings,
               std::shared_ptr<PlacementDesk> desk)
      : name_(std::move(name)),
        platform_(std::move(platform)),
        settings_(std::move(settings)),
        desk_(std::move(desk)) {}

  const std::string& name() const { return name_; }
  const std::string& platform() const { return platform_; }
  const LoopSettings& settings() const { return settings_; }
  const std::shared_ptr<PlacementDesk>& desk() const { return desk_; }

  // Null until a look has succeeded.
  std::shared_ptr<const ClusterView> view() const { return view_.load(); }
  void show(std::shared_ptr<const ClusterView> view) { view_.store(std::move(view)); }

  Status status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }
  template <typename Change>
  void update(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change(status_);
  }

 private:
  std::string name_;
  std::string platform_;
  LoopSettings settings_;
  std::shared_ptr<PlacementDesk> desk_;
  std::atomic<std::shared_ptr<const ClusterView>> view_;
  mutable std::mutex mutex_;
  Status status_;
};

}  // namespace berth::serve
