// What the steps of one round of `berth guard` share.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "app/guard.h"
#include "store/guard_records.h"
#include "store/lease.h"

namespace berth {

struct GuardRound {
  const LiveCluster& live;
  Recovery& recovery;
  const std::function<Millis()>& clock;
  GuardRecords records;
  // A round without the lease only looks, so that an idle guard never keeps `berth apply` out.
  Lease* lease = nullptr;
  bool wants_lease = false;

  Census census;
  Snapshot snapshot;
  std::map<std::string, GuardedVm> vms;
  GuardReport report;

  // Each step asks before it changes anything.
  bool may_act() {
    wants_lease = true;
    if (lease != nullptr) lease->renew();
    return lease != nullptr;
  }

  // One VM's trouble must not leave the others unguarded. `failure` begins the sentence about it.
  void attempt(const std::string& failure, const std::function<void()>& step) {
    try {
      step();
    } catch (const RemoteError& error) {
      report.problems.push_back(failure + ": " + error.what());
    }
  }

  const SnapshotVm* find(const std::string& id) const {
    for (const SnapshotVm& vm : snapshot.vms) {
      if (vm.spec.name == id) return &vm;
    }
    return nullptr;
  }
};

// After this long without a look, a VM might have been stopped, moved or deleted unseen.
inline constexpr Millis kGuardMemory = kHour;

void restart_lost_vms(GuardRound& round);
void keep_checkpoints(GuardRound& round, const GuardedVm& vm);

}  // namespace berth
