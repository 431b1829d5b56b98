// Where every VM runs, which moves are in flight and what room is reserved.
// It changes only through events, or through a Trial that undoes itself. Not thread-safe.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/ids.h"
#include "fleet/change_list.h"
#include "fleet/event.h"
#include "fleet/rule_book.h"
#include "fleet/specs.h"
#include "fleet/use_book.h"

namespace berth {

struct Snapshot;

class Fleet {
 public:
  // A rule's members may join it later, as they are added.
  explicit Fleet(IdVector<HostId, HostSpec> hosts, std::span<const Rule> rules = {});
  explicit Fleet(const Snapshot& snapshot);

  // Makes a VM known. It holds nothing until an event places it. Ids follow arrival order.
  VmId add_vm(VmSpec spec, std::span<const RuleId> rules = {});
  // Only for speed: copying specs as their list grows would be a large part of a replay.
  void expect_vms(std::size_t count) { vm_specs_.reserve(count); }

  // Records a fact, even one that overfills a host. Returns the second host that it touched, if
  // any: a migration's source, or the target that an exiting VM was bound for.
  HostId apply(const Event& event);

  // Records what the VM used in the latest sample.
  void set_use(VmId vm, const VmUse& use);

  std::size_t host_count() const { return host_specs_.size(); }
  IdRange<HostId> hosts() const { return host_specs_.ids(); }
  const HostSpec& spec(HostId host) const { return host_specs_[host]; }
  HostState state(HostId host) const { return rooms_[host].state; }
  // Whether it has warned of a failure that has yet to happen.
  bool failing(HostId host) const { return rooms_[host].failing; }
  const Resources& capacity(HostId host) const { return rooms_[host].capacity; }
  // Negative on an overfull host. Arriving VMs and reservations count as taken.
  const Resources& free(HostId host) const { return rooms_[host].free; }
  Resources allocated(HostId host) const { return capacity(host) - free(host); }
  // Whether it holds a VM, or room for one that is on its way.
  bool occupied(HostId host) const { return rooms_[host].holders > 0; }
  // The VMs that it holds room for, which have yet to arrive.
  std::span<const VmId> vms_bound_for(HostId host) const { return expected_[host]; }
  // In id order, including stopped ones and those that are migrating away.
  std::span<const VmId> vms_on(HostId host) const { return residents_[host]; }

  std::size_t vm_count() const { return vm_specs_.size(); }
  IdRange<VmId> vms() const { return vm_specs_.ids(); }
  std::size_t running_vms() const { return running_vms_; }
  const VmSpec& spec(VmId vm) const { return vm_specs_[vm]; }
  // None before the VM is placed and after it exits.
  HostId host_of(VmId vm) const { return whereabouts_[vm].host; }
  // The host that holds room for it, for a migration or a reservation.
  HostId target_of(VmId vm) const { return whereabouts_[vm].target; }
  bool has_target(VmId vm) const { return static_cast<bool>(target_of(vm)); }
  bool migrating(VmId vm) const { return whereabouts_[vm].migrating; }

  bool is_waiting(VmId vm) const { return whereabouts_[vm].waiting; }
  // New and crashed VMs that have no host yet, the longest waiting first.
  std::span<const VmId> waiting() const { return waiting_; }

  const RuleBook& rules() const { return rules_; }
  const UseBook& use() const { return use_; }
  const ChangeList& changes() const { return changes_; }

 private:
  friend class Trial;

  struct Room {
    Resources capacity;
    Resources free;
    int holders = 0;
    HostState state = HostState::kOn;
    bool failing = false;
  };
  struct Whereabouts {
    HostId host;
    HostId target;
    bool migrating = false;
    bool waiting = false;
  };

  HostId apply_to_vm(const Event& event);
  void apply_to_host(const Event& event);
  void count_use(VmId vm, int change);
  void set_waiting(VmId vm, bool waiting);
  void set_host(VmId vm, HostId host);
  void set_target(VmId vm, HostId target);
  void set_state(HostId host, HostState state);
  void shift_room(VmId vm, HostId from, HostId to);

  IdVector<HostId, HostSpec> host_specs_;
  IdVector<HostId, Room> rooms_;
  IdVector<HostId, std::vector<VmId>> residents_;
  IdVector<HostId, std::vector<VmId>> expected_;
  IdVector<VmId, VmSpec> vm_specs_;
  IdVector<VmId, Whereabouts> whereabouts_;
  std::vector<VmId> waiting_;
  std::size_t running_vms_ = 0;
  RuleBook rules_;
  UseBook use_;
  ChangeList changes_;
};

}  // namespace berth
