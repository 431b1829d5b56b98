// Stands between the service and a platform's migrations, and raises an alert for each VM that one has
// stalled.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "control/cluster.h"
#include "store/alerts.h"

namespace berth::serve {

class StallWatch final : public Migrations {
 public:
  // `raise` gets all the present alerts, whenever they change.
  StallWatch(std::shared_ptr<Migrations> platform, std::function<void(std::vector<Alert>)> raise)
      : platform_(std::move(platform)), raise_(std::move(raise)) {}

  void require_rights(std::span<const Move> moves) override { platform_->require_rights(moves); }
  std::string start(const Move& move) override { return platform_->start(move); }
  MoveStatus poll(const Move& move) override;
  bool abort(const Move& move) override { return platform_->abort(move); }

  // A move that Berth has stopped following can still end.
  void forget_ended(const Snapshot& snapshot);
  // Without a word, as when another replica takes over.
  void forget_all() { stalls_.clear(); }

 private:
  void raise_all() const;

  std::shared_ptr<Migrations> platform_;
  std::function<void(std::vector<Alert>)> raise_;
  std::map<std::string, std::string> stalls_;  // By VM.
};

}  // namespace berth::serve
