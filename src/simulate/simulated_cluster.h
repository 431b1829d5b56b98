// The simulator behind the interfaces of a real cluster, with a clock that its owner moves on.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "control/cluster.h"
#include "simulate/platform.h"

namespace berth {

class SimulatedCluster : public Inventory,
                         public Migrations,
                         public Maintenance,
                         public Power,
                         public Guests,
                         public std::enable_shared_from_this<SimulatedCluster> {
 public:
  static constexpr Millis kGuestShutdownMs = 10 * kSecond;
  static constexpr Millis kColdMoveMs = 5 * kSecond;

  explicit SimulatedCluster(Snapshot start);

  // It must be owned by a shared pointer.
  Cluster parts();

  Millis now() const { return now_; }
  void advance(Millis duration);
  const Fleet& fleet() const { return fleet_; }

  // What can happen behind Berth's back.
  void fail_host(HostId host) { platform_->host_fails(host, now_); }
  void repair_host(HostId host);  // It boots.
  void set_degraded(HostId host, std::string fault) { known_.hosts[host].degraded = std::move(fault); }
  void break_move(VmId vm) { platform_->abort_move(vm, now_); }
  void ignore_shutdowns(VmId vm) { deaf_.insert(vm); }
  // At once, and whatever the rules say.
  void move_by_hand(VmId vm, HostId to);
  // It must be placed or deleted before anything else is asked.
  VmId create_vm(SnapshotVm vm);
  // For a new VM, or one that went down with its host.
  void place(VmId vm, HostId host);
  // Returns it as it last was.
  SnapshotVm delete_vm(VmId vm);
  VmId vm_named(const std::string& name) const;
  HostId host_named(const std::string& name) const;

  // Frees what deleted VMs and finished commands hold, once that is worth it and nothing is under way.
  // VMs may then have other ids.
  void tidy();

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override;
  std::vector<Diagnosis> diagnose() override {
    return {{.subject = "connection", .finding = "the cluster is simulated"}};
  }

  std::string start(const Move& move) override;
  MoveStatus poll(const Move& move) override;
  bool abort(const Move& move) override;

  void close(const std::string& host) override;
  void open(const std::string& host) override;

  bool manages(const std::string& host) const override { return hosts_.contains(host); }
  void switch_on(const std::string& host) override;
  void switch_off(const std::string& host) override;
  std::optional<bool> is_on(const std::string& host) override;
  Reading read(const std::string& host) override;

  void check(const std::string& vm, const std::string& from, const std::string& to) override;
  void stop(const std::string& vm, const std::string& host) override;
  void start(const std::string& vm, const std::string& host) override;
  bool move_stopped(const std::string& vm, const std::string& from, const std::string& to) override;

 private:
  struct ColdMove {
    HostId to;
    Millis ends = 0;
  };

  VmId resting_on(const std::string& vm, const std::string& host) const;
  void check_target(VmId vm, const std::string& to) const;
  Snapshot present() const;
  void start_afresh();
  void finish_guest_work();
  void rebuild_fleet();
  void observe(const Event& event);
  void command(const Action& action);

  Snapshot known_;  // Each VM is on its last host, also after a crash.
  Fleet fleet_;
  std::unique_ptr<SimulatedPlatform> platform_;
  Millis now_;
  std::map<std::string, HostId> hosts_;
  std::map<std::string, VmId> vms_;
  std::map<std::string, Millis> last_started_;
  std::set<VmId> deleted_;
  std::set<HostId> closed_;
  std::set<VmId> deaf_;
  std::map<VmId, Millis> stops_due_;
  std::map<VmId, ColdMove> cold_moves_;
  std::size_t commands_ = 0;
};

}  // namespace berth
