// Tells the actions of drains from a policy's own, by listening in on the executor's journal.
#pragma once

#include <algorithm>
#include <map>

#include "control/journal.h"

namespace berth {

class DrainLedger : public Journal {
 public:
  explicit DrainLedger(Journal& journal) : journal_(journal) {}

  // The actions that are submitted from now on drain this host. None for the policy's.
  void charge_to(HostId host) { charged_ = host; }

  void record(Millis time, ActionId id, const Action& action, ActionState state,
              std::string_view detail) override {
    journal_.record(time, id, action, state, detail);
    const std::size_t moves = action.type == ActionType::kMigrate ? 1 : 0;
    if (charged_ && open_.try_emplace(id, Entry{charged_}).second) moves_committed_ += moves;
    const auto entry = open_.find(id);
    if (entry == open_.end()) return;
    if (state == ActionState::kRunning && !entry->second.started) {
      entry->second.started = true;
      moves_started_ += moves;
    }
    if (state == ActionState::kSkipped) moves_committed_ -= moves;
    if (is_final(state)) open_.erase(entry);
  }

  // Whether an action of the host's drain has yet to end.
  bool under_way(HostId host) const {
    return std::ranges::any_of(open_, [host](const auto& entry) { return entry.second.host == host; });
  }
  // As the executor counts them.
  std::size_t moves_committed() const { return moves_committed_; }
  std::size_t moves_started() const { return moves_started_; }

 private:
  struct Entry {
    HostId host;
    bool started = false;
  };

  Journal& journal_;
  HostId charged_;
  std::map<ActionId, Entry> open_;
  std::size_t moves_committed_ = 0;
  std::size_t moves_started_ = 0;
};

}  // namespace berth
