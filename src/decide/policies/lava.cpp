// Lifetime-aware VM allocation (Ling et al., MLSys 2025): fill the gaps on long-lived hosts with
// much shorter VMs, so that a misprediction seldom extends a host's life.
#include <algorithm>
#include <array>

#include "decide/place/exit_times.h"
#include "decide/place/terms.h"
#include "decide/policies/each_policy.h"
#include "decide/scoring_policy.h"

namespace berth {
namespace {

constexpr std::array<Millis, 4> kEdges{kHour, 10 * kHour, 100 * kHour, 1000 * kHour};
constexpr int kLongest = kEdges.size();
constexpr double kFullShare = 0.9;

// Packed into the host's label. A recycling host has been full, and wants only shorter classes.
struct HostKind {
  int lifetime_class = 0;  // 0 for an empty host.
  bool recycling = false;

  static HostKind of(int label) { return {label / 2, label % 2 == 1}; }
  int label() const { return 2 * lifetime_class + (recycling ? 1 : 0); }
};

ScoreTerm class_preference() {
  constexpr Score kRanks = kLongest + 1;
  const auto rank = [](const Candidate& candidate, const HostGroup& hosts) -> Score {
    const HostKind kind = HostKind::of(hosts.label);
    const int longer_by = kind.lifetime_class - candidate.lifetime_class;
    if (kind.recycling && longer_by > 0) return longer_by;
    return !kind.recycling && longer_by == 0 ? kLongest : kRanks;
  };
  return {.name = "class preference",
          .weight = 1000 * kFitWeight,
          .least_cost = [rank](const Candidate& candidate, const HostGroup& hosts) {
            return rank(candidate, hosts) * (kFullCost / kRanks);
          }};
}

class Lava : public ScoringPolicy {
 public:
  explicit Lava(const PolicyContext& context)
      : ScoringPolicy(context, {open_last(), class_preference(), tight_fit()}),
        classes_(context.classes),
        exits_(context),
        labels_(context.fleet.host_count()),
        newest_residual_(context.fleet.host_count()),
        deadlines_(context.fleet.host_count(), kNever) {
    placer().add_term(exits_.extension_term());
  }

  void meet(VmId vm, Millis now) override {
    now_ = now;
    exits_.meet(vm, now);
  }

  void host_changed(HostId host, const Event& cause) override {
    now_ = cause.time;
    exits_.host_changed(host);
    const auto vms = fleet().vms_on(host);
    const HostKind kind = HostKind::of(labels_[host]);
    if (vms.empty()) {
      become(host, {});
    } else if (kind.lifetime_class == 0) {
      become(host, {.lifetime_class = class_of(vms.front()), .recycling = nearly_full(host)});
    } else if (!kind.recycling && nearly_full(host)) {
      become(host, {.lifetime_class = kind.lifetime_class, .recycling = true});
    } else if (kind.recycling && vms.front().index() > newest_residual_[host]) {
      become(host, {.lifetime_class = std::max(kind.lifetime_class - 1, 1), .recycling = true});
    }
  }

  Plan review(Millis now, std::size_t max_moves) override {
    now_ = now;
    exits_.refresh(now);
    for (const HostId host : fleet().hosts()) {
      if (deadlines_[host] > now) continue;
      const HostKind kind = HostKind::of(labels_[host]);
      become(host,
             {.lifetime_class = std::min(kind.lifetime_class + 1, kLongest), .recycling = kind.recycling});
    }
    return ScoringPolicy::review(now, max_moves);
  }

  void exchange_state(StateArchive& archive) override {
    exits_.exchange_state(archive);
    archive.list("labels", labels_);
    archive.list("newest_residual", newest_residual_);
    archive.list("deadlines", deadlines_);
    for (const HostId host : fleet().hosts()) placer().set_label(host, labels_[host]);
  }

 private:
  Candidate candidate(VmId vm) const override {
    return {.vm = vm,
            .size = fleet().spec(vm).size,
            .lifetime_class = class_of(vm),
            .expected_exit = exits_.of(vm)};
  }

  int class_of(VmId vm) const { return std::min(classes_.class_of(exits_.of(vm) - now_), kLongest); }

  bool nearly_full(HostId host) const {
    const Resources& capacity = fleet().capacity(host);
    const Resources used = fleet().allocated(host);
    return ratio(used.cpus, capacity.cpus) > kFullShare || ratio(used.memory, capacity.memory) > kFullShare;
  }

  // The VMs that it holds now are its residual ones. Ids rise with arrival, so the newest marks them all.
  void become(HostId host, HostKind kind) {
    const bool empty = kind.lifetime_class == 0;
    labels_[host] = kind.label();
    placer().set_label(host, kind.label());
    newest_residual_[host] = empty ? 0 : fleet().vms_on(host).back().index();
    deadlines_[host] = empty ? kNever : now_ + kEdges.at(kind.lifetime_class - 1) * 11 / 10;
  }

  LifetimeClasses classes_;
  ExitTimes exits_;
  Millis now_ = 0;  // The time of the call in progress.
  IdVector<HostId, int> labels_;
  IdVector<HostId, std::uint32_t> newest_residual_;
  IdVector<HostId, Millis> deadlines_;
};

}  // namespace

PolicyInfo lava_policy() {
  return {.name = "lava",
          .summary = "short VMs fill the gaps on hosts of a longer class",
          .make = make_policy<Lava>,
          .main = true,
          .predicts = Predicts::kRepeatedly,
          .own_edges = {kEdges.begin(), kEdges.end()}};
}

}  // namespace berth
