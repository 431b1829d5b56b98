// One look at a cluster, with all the room that has been spoken for since. Not thread-safe.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "decide/reserve/kept_room.h"
#include "decide/reserve/newcomer_ranker.h"
#include "decide/reserve/placement.h"

namespace berth::serve {

class BookedFleet {
 public:
  // The snapshot must outlive it.
  BookedFleet(const Snapshot& snapshot, const PlanSettings& settings);

  // Holds room, even on a host that no longer has it. A host or rule that is gone is passed over.
  // Both do nothing the second time.
  void book(std::int64_t number, const Newcomer& vm, const std::string& host);
  void cancel(std::int64_t number);

  // What a plan is about to do.
  void expect_move(VmId vm, const std::string& host);
  void expect_closing(const std::string& host);

  // Decides on the spare room, and fills the indexes. Call it once the earlier bookings are in.
  void open();
  // Books nothing. Throws an InputError for an unknown host or rule.
  Placement place(const PlacementQuestion& question);

  // A fleet never forgets a VM, so after many different shapes it is time for a new one.
  bool is_worn() const;

 private:
  using StandIns = std::vector<VmId>;  // Of one shape, and on no host.
  struct Booking {
    VmId vm;
    StandIns* stand_ins = nullptr;
    std::string tenant;
  };
  enum class Bar : std::uint8_t { kNone, kDegraded, kClosing };

  HostId host_named(const std::string& name) const;
  StandIns& stand_ins_for(const Newcomer& vm);
  VmId add_vm(VmSpec spec, std::span<const RuleId> rules);
  std::vector<HostId> checked_hosts(const PlacementQuestion& question) const;
  HostId best_keeping_spare(VmId vm, const std::string& tenant, const std::vector<HostId>& listed);
  Placement chosen(VmId vm, HostId host, bool keeps_spare) const;
  Placement refused(VmId vm, const std::vector<HostId>& listed, bool only_spare_is_left) const;

  std::size_t spare_hosts_;
  Fleet fleet_;
  NewcomerRanker ranker_;
  std::optional<KeptRoom> spare_;
  std::unordered_map<std::string_view, HostId> hosts_;
  std::unordered_map<std::string_view, RuleId> rules_;
  IdVector<HostId, Bar> bars_;
  std::map<std::string, StandIns> stand_ins_;
  std::map<std::int64_t, Booking> bookings_;
  std::set<std::pair<VmId, HostId>> expected_;
  std::size_t vms_added_ = 0;
};

}  // namespace berth::serve
