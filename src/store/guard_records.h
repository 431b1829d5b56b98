// What `berth guard` must still know when a host, or Berth itself, has died.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/units.h"
#include "control/recovery.h"
#include "store/database.h"

namespace berth {

struct GuardedVm {
  std::string id;
  KeptVm kept;
  std::string host;  // Its last.
  bool running = false;
  Millis watched = 0;       // When the guard last knew this to be the latest news of it.
  std::string starting_on;  // A restart was asked for there, and its outcome is not known.
};

struct KeptCheckpoint {
  Checkpoint checkpoint;
  Millis asked = 0;
  std::optional<Millis> cost_ms;  // Absent unless it is known to be whole.
};

class GuardRecords {
 public:
  GuardRecords(Database& records, std::string cluster) : records_(records), cluster_(std::move(cluster)) {}

  std::map<std::string, GuardedVm> vms() const;
  void save(const GuardedVm& vm) const;
  // The same, unless a restart of it is under way. It needs no lease.
  void note(const GuardedVm& vm) const;
  void forget(const GuardedVm& vm) const;

  // The hosts that may still have a definition of a VM that was restarted elsewhere.
  std::set<std::string> left_copies(const KeptVm& vm) const;
  void add_left_copy(const KeptVm& vm, const std::string& host) const;
  void forget_left_copy(const KeptVm& vm, const std::string& host) const;

  // Oldest first.
  std::vector<KeptCheckpoint> checkpoints(const KeptVm& vm) const;
  void save(const KeptVm& vm, const KeptCheckpoint& checkpoint) const;
  void forget(const KeptVm& vm, const KeptCheckpoint& checkpoint) const;

  // The last snapshot, as JSON.
  std::optional<std::string> view() const;
  void save_view(const std::string& json) const;

 private:
  Database& records_;
  std::string cluster_;
};

}  // namespace berth
