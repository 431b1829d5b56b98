// What the visits of one process share: the cluster as last seen, the journal and the executor.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "control/upgrade/move_queue.h"
#include "control/upgrade/parts.h"

namespace berth {

struct RolloutParts {
  Cluster cluster;
  CampaignJournal& journal;
  HostCommands& hosts;
  std::vector<std::shared_ptr<Gate>> gates;
  AgendaSource& agenda;
};

struct RolloutOptions {
  RunOptions moves;  // Its clock and its warnings serve the whole rollout.
  ApplySettings apply;
  std::string host_to_clear;   // If one is given, all that is done is to take it out of repair.
  bool despite_gates = false;  // For that host.
  bool may_begin = true;       // False if nobody has agreed to a new visit.
  Millis since = 0;            // A host whose visit was cancelled after this is given a rest.
  std::string run_by;
  std::function<void(const VisitRecord&, const std::string&)> on_news;
};

// A failure to see the cluster, for which no host is to blame.
class PlatformError : public RemoteError {
 public:
  explicit PlatformError(const RemoteError& error) : RemoteError(error) {}
};

class Worksite {
 public:
  Worksite(RolloutParts given_parts, RolloutSettings given_settings, RolloutOptions given_options,
           CampaignRecord given_record);

  Millis now() const { return options.moves.clock(); }
  void warn(const std::string& text) const;
  // Why no visit and no command may begin. Empty if they may.
  const std::string& stopping() const {
    return record.state.halted.empty() ? stop_reason : record.state.halted;
  }
  void stop(const std::string& why, bool remote);
  // The blackout that covers either end of the time to come, in words.
  std::optional<std::string> blackout(Millis length) const;
  // The platform's API may run on a host that is rebooting, so its silence then means nothing.
  bool expects_silence() const;

  // The same snapshot until `look_again`. It and the four after it throw a PlatformError.
  const Snapshot& view();
  HostId find_host(const std::string& id);
  const SnapshotVm* find_vm(const std::string& id);
  // A host that is not listed counts as failed.
  HostState state_of(const std::string& host);
  std::vector<const SnapshotVm*> running_on(const std::string& host);
  void look_again() { view_.reset(); }

  // Those that have failed or are in repair, and those whose visit has reached `from`.
  std::set<std::string> hosts_down(const Snapshot& snapshot, VisitRecord::Stage from) const;
  // Why the cap, or the rule of one storage host at a time, keeps the host up while others are `down`.
  std::optional<std::string> crowding(const std::string& host, const std::set<std::string>& down,
                                      const HostDuties& duties) const;
  // The same and the quorum, by the present view, since hosts may have failed since it was scheduled.
  std::optional<std::string> objection_to_absence(const std::string& host);

  RolloutParts parts;
  RolloutSettings settings;
  RolloutOptions options;
  CampaignRecord record;
  MoveQueue moves;
  bool moves_stuck = false;
  std::string stop_reason;
  bool stopped_by_remote = false;

 private:
  std::optional<Snapshot> view_;
};

std::string labels_of(const std::vector<const SnapshotVm*>& vms);

}  // namespace berth
