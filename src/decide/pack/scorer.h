// The `berth` policy's placement rule: the lowest weighted sum among the first hosts that have room.
// It follows the fleet by itself, through trials too. Not thread-safe.
#pragma once

#include <memory>

#include "decide/pack/lasting.h"
#include "decide/pack/room_index.h"
#include "decide/pack/settings.h"
#include "decide/pack/shapes.h"
#include "decide/place/placer.h"

namespace berth {

// What a caller adds to the rule. Each may be empty.
struct HostWishes {
  HostFilter allowed;
  std::function<float(HostId)> cost;  // Not negative, in units of weight.
};

class PackScorer {
 public:
  // The share of usable room on occupied hosts at which the weights count as they are given.
  static constexpr double kUsualSlack = 0.1;

  PackScorer(const Fleet& fleet, const PackWeights& weights, HostSearch search);

  const PackWeights& weights() const { return weights_; }
  void set_weights(const PackWeights& weights);
  // As they count at the present slack.
  double total_weight() const;
  const std::shared_ptr<const UsableRoom>& room() const { return room_; }
  void set_room(std::shared_ptr<const UsableRoom> room);
  // Where room is plentiful, what matters is which hosts can fall empty, and not how well VMs fit.
  void set_slack(double slack);
  double slack() const { return slack_; }

  // Each VM needs one before it is scored or placed.
  void set_lasting(VmId vm, const Lasting& lasting);
  const Lasting& lasting(VmId vm) const { return tenancies_[vm].lasting; }
  const Resources& size(VmId vm) const { return tenancies_[vm].size; }
  bool is_unmovable(VmId vm) const { return tenancies_[vm].unmovable; }

  // A closing host is left to fall empty, unless another would have to open.
  bool is_closing(HostId host) const { return views_[host].closing; }
  void set_closing(HostId host, bool closing) { views_[host].closing = closing; }

  // Never the VM's own host, nor a closing one.
  HostId best_occupied_host(VmId vm, const HostWishes& wishes = {});
  // Failing that, a closing host, and then the first empty one.
  HostId best_host(VmId vm, const HostWishes& wishes = {});

  // Weighted, for a host that has room.
  PerTerm<float> costs(VmId vm, HostId host);

  std::size_t occupied_hosts();

  // All but the slack.
  void exchange_state(StateArchive& archive);

 private:
  using PerHorizon = std::array<int, kHorizons.size()>;

  struct Tenancy {
    Resources size;
    Lasting lasting;
    bool unmovable = false;
  };
  // A host as the terms see it, in one cache line.
  struct alignas(64) View {
    float free_cpus = 0;
    float free_memory = 0;
    float per_cpus = 0;
    float per_memory = 0;
    float usable = 0;
    float per_usable = 0;  // Of the host when empty.
    // At each horizon: the chance that its longest VM has ended, and the share that is expected to be free.
    std::array<std::int16_t, kHorizons.size()> ended{};
    std::array<std::int16_t, kHorizons.size()> vacant{};
    std::int16_t unpinned = 0;  // The chance that its unmovable VMs have ended at the last.
    bool stale = true;
    bool closing = false;
  };
  // A VM as the terms see it, with their weights.
  struct Ask {
    float cpus = 0;
    float memory = 0;
    PerHorizon chances{};
    PerTerm<float> scales{};
  };

  void catch_up();
  const View& view(HostId host);
  void refresh(HostId host);
  Ask ask(VmId vm) const;
  PerTerm<float> costs(const Ask& ask, HostId host);
  bool admits(VmId vm, HostId host, const HostWishes& wishes) const;
  template <typename Visit>
  void search(const Resources& need, bool occupied, const Visit& visit);
  HostId best_among(VmId vm, bool closing, const HostWishes& wishes);

  const Fleet& fleet_;
  PackWeights weights_;
  HostSearch search_;
  double slack_ = kUsualSlack;
  float slack_scale_ = 1;  // Of the terms that count for more where room is plentiful.
  std::shared_ptr<const UsableRoom> room_ = std::make_shared<UsableRoom>();
  RoomIndex index_;
  ChangeList::Revision seen_ = 0;
  IdVector<VmId, Tenancy> tenancies_;
  IdVector<HostId, View> views_;
};

}  // namespace berth
