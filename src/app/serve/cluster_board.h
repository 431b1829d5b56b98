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
  // After a reload. The two share all but their settings, since the earlier loop may yet run for a while.
  ClusterBoard(const ClusterBoard& earlier, std::string platform, LoopSettings settings)
      : ClusterBoard(earlier.name_, std::move(platform), std::move(settings), earlier.desk_) {
    shown_ = earlier.shown_;
  }

  const std::string& name() const { return name_; }
  const std::string& platform() const { return platform_; }
  const LoopSettings& settings() const { return settings_; }
  const std::shared_ptr<PlacementDesk>& desk() const { return desk_; }

  // Null until a look has succeeded.
  std::shared_ptr<const ClusterView> view() const { return shown_->view.load(); }
  void show(std::shared_ptr<const ClusterView> view) { shown_->view.store(std::move(view)); }

  Status status() const {
    const std::scoped_lock lock(shown_->mutex);
    return shown_->status;
  }
  template <typename Change>
  void update(const Change& change) {
    const std::scoped_lock lock(shown_->mutex);
    change(shown_->status);
  }

 private:
  struct Shown {
    std::atomic<std::shared_ptr<const ClusterView>> view;
    std::mutex mutex;
    Status status;
  };

  std::string name_;
  std::string platform_;
  LoopSettings settings_;
  std::shared_ptr<PlacementDesk> desk_;
  std::shared_ptr<Shown> shown_ = std::make_shared<Shown>();
};

}  // namespace berth::serve
