// DVLA (OSDI 2026): keep VMs of like lifetime together, and move long-lived strays.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "decide/dvla/affinity.h"
#include "decide/dvla/drift_detector.h"
#include "decide/dvla/rectification.h"
#include "decide/place/terms.h"
#include "decide/policies/each_policy.h"

namespace berth {
namespace {

// The class of a host that has no VMs, or has not been tagged since it had none.
constexpr int kShortest = 1;

class Dvla : public Policy {
 public:
  explicit Dvla(const PolicyContext& context)
      : fleet_(context.fleet),
        predictor_(context.predictor),
        classes_(context.classes),
        settings_(context.settings.dvla),
        placer_(context.fleet, {open_last(), tight_fit()}, context.settings.search),
        group_(classes_.count()),
        tags_(fleet_.host_count()) {
    if (settings_.affinity) placer_.add_term(affinity_term(classes_, settings_.affinity_weight));
    std::iota(group_.begin(), group_.end(), 1);
    for (const HostId host : fleet_.hosts()) set_tag(host, kShortest);
  }

  void meet(VmId vm, Millis now) override { predict(vm, now); }

  HostId place(VmId vm, Millis /*now*/) override { return placer_.best_host(candidate(vm)); }

  void host_changed(HostId host, const Event& cause) override {
    if (cause.type == EventType::kPlace && cause.found_running) started_empty_ = false;
    if (settings_.event_tagging && calls_for_tagging(host, cause)) tag(host);
  }

  Plan review(Millis now, std::size_t max_moves) override {
    std::vector<std::string> notes;
    if (now >= next_day_) notes = start_day(now);
    const TargetChooser choose = [this](VmId vm, const HostFilter& allowed) {
      return placer_.best_host(candidate(vm), allowed);
    };
    Plan plan = rectify(fleet_, exits_, now + classes_.long_lived_ms(),
                        settings_.rectification ? max_moves : 0, choose);
    plan.notes = std::move(notes);
    return plan;
  }

  void exchange_state(StateArchive& archive) override {
    drift_.exchange_state(archive);
    archive.list("group", group_);
    archive.list("exits", exits_);
    archive.list("vm_classes", vm_classes_);
    archive.list("tags", tags_);
    archive.field("next_day", next_day_);
    archive.field("started_empty", started_empty_);
    archive.field("group_updated", group_updated_);
    for (const HostId host : fleet_.hosts()) placer_.set_label(host, tags_[host]);
  }

 private:
  Candidate candidate(VmId vm) const {
    return {.vm = vm, .size = fleet_.spec(vm).size, .lifetime_class = vm_classes_[vm]};
  }

  void predict(VmId vm, Millis now) {
    const Millis remaining = predictor_.predict(vm, now).median();
    exits_.grow_to(vm) = remaining == kNever ? kNever : now + remaining;
    vm_classes_.grow_to(vm) = classes_.class_of(remaining);
  }

  // Predicts again for every running VM, then updates the group and the tags.
  std::vector<std::string> start_day(Millis now) {
    next_day_ = now + kDay;
    std::vector<double> cores(classes_.count());
    for (const HostId host : fleet_.hosts()) {
      for (const VmId vm : fleet_.vms_on(host)) {
        predict(vm, now);
        cores[vm_classes_[vm] - 1] += to_cpus(fleet_.spec(vm).size.cpus);
      }
    }
    std::vector<std::string> notes;
    if (const auto group = settings_.dynamic_groups ? drift_.add_day(cores) : std::nullopt) {
      group_ = *group;
      group_updated_ = true;
      notes.push_back(
          fmt::format("the mix of predicted classes has drifted; the affinity group is now classes {}",
                      fmt::join(group_, ", ")));
    }
    if (settings_.daily_tagging) {
      for (const HostId host : fleet_.hosts()) tag(host);
    }
    return notes;
  }

  // Its first VM arrived, its last left, or its last long-lived VM migrated away.
  bool calls_for_tagging(HostId host, const Event& cause) const {
    const auto vms = fleet_.vms_on(host);
    const bool moved = cause.type == EventType::kMigrateEnd;
    if (vms.empty()) return true;
    if (host == cause.host) return vms.size() == 1 && (moved || cause.type == EventType::kPlace);
    const auto long_lived = [this](VmId vm) { return classes_.is_long_lived(vm_classes_[vm]); };
    return moved && long_lived(cause.vm) && std::ranges::none_of(vms, long_lived);
  }

  void tag(HostId host) {
    int longest = kShortest;
    MilliCpus cpus = 0;
    MilliCpus weighted = 0;
    for (const VmId vm : fleet_.vms_on(host)) {
      longest = std::max(longest, vm_classes_[vm]);
      cpus += fleet_.spec(vm).size.cpus;
      weighted += fleet_.spec(vm).size.cpus * vm_classes_[vm];
    }
    set_tag(host, cpus == 0 || classes_by_max() ? longest : snap_to_group(ratio(weighted, cpus), group_));
  }

  bool classes_by_max() const {
    if (settings_.host_class == HostClassRule::kAuto) return started_empty_ && !group_updated_;
    return settings_.host_class == HostClassRule::kMax;
  }

  void set_tag(HostId host, int lifetime_class) {
    tags_[host] = lifetime_class;
    placer_.set_label(host, lifetime_class);
  }

  Fleet& fleet_;
  LifetimePredictor& predictor_;
  LifetimeClasses classes_;
  DvlaSettings settings_;
  Placer placer_;
  DriftDetector drift_;
  std::vector<int> group_;
  IdVector<VmId, Millis> exits_;
  IdVector<VmId, int> vm_classes_;  // Of the lifetime that remained when last predicted.
  IdVector<HostId, int> tags_;
  Millis next_day_ = -kNever;
  bool started_empty_ = true;
  bool group_updated_ = false;
};

}  // namespace

PolicyInfo dvla_policy() {
  return {.name = "dvla",
          .summary = "keeps like lifetimes together and moves long-lived strays",
          .make = make_policy<Dvla>,
          .main = true,
          .predicts = Predicts::kRepeatedly,
          .move_budget = kUsualMoveBudget};
}

}  // namespace berth
