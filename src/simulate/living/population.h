// The VMs of a living cluster: tenants ask for them, the platform places them, and they are deleted.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "simulate/living/site.h"
#include "simulate/living/tenants.h"
#include "simulate/simulated_cluster.h"

namespace berth {

class Population {
 public:
  // How far back the platform keeps load and deletions.
  static constexpr Millis kKeptMs = 35 * kDay;

  // Fills the cluster as if tenants had been using it for years.
  Population(SimulatedCluster& cluster, const SiteSettings& site);

  // Makes the deletions and requests that are due by the cluster's time.
  void catch_up();
  // Restarts the VMs that went down with their hosts, where there is room.
  void restart_crashed();
  void surge(const std::string& vm, Millis until);

  VmUse use_of(const std::string& vm) const { return lives_.at(vm).load.at(cluster_.now()); }
  MilliCpus cpu_used_on(HostId host) const;
  std::map<std::string, std::vector<LoadSample>> history(Millis from, Millis to, Millis step_ms) const;
  Deletions deletions(Millis since) const;

  std::int64_t requests() const { return requests_; }
  // The requests for which no open host had room.
  std::int64_t turned_away() const { return turned_away_; }

 private:
  using Request = RequestStream::Request;

  struct Life {
    Millis created;
    VmLoad load;
  };

  void begin_life(const SnapshotVm& vm, const Tenant& tenant);
  SnapshotVm vm_for(const Request& request);
  bool admit(const Request& request);
  HostId choose_host(VmId vm);
  void forget_old_deletions();

  SimulatedCluster& cluster_;
  Millis origin_;
  std::uint64_t seed_;
  Random scheduler_;
  std::vector<RequestStream> streams_;
  std::uint64_t next_number_ = kFirstVmNumber;
  std::unordered_map<std::string, Life> lives_;
  std::multimap<Millis, std::string> ends_;
  std::deque<DeletedVm> deleted_;  // Oldest first.
  Millis complete_from_ = 0;
  std::int64_t requests_ = 0;
  std::int64_t turned_away_ = 0;
};

}  // namespace berth
