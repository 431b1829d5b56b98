// Lifetime alignment with two classes.
#include <algorithm>

#include "decide/place/terms.h"
#include "decide/policies/each_policy.h"
#include "decide/scoring_policy.h"

namespace berth {
namespace {

constexpr int kShort = 1;

ScoreTerm same_class() {
  const auto differs = [](const Candidate& candidate, const HostGroup& hosts) {
    return hosts.occupied && hosts.label != candidate.lifetime_class ? kFullCost : 0;
  };
  return {.name = "other class", .weight = 2 * kFitWeight, .least_cost = differs};
}

class LaBinary : public ScoringPolicy {
 public:
  explicit LaBinary(const PolicyContext& context)
      : ScoringPolicy(context, {open_last(), same_class(), tight_fit()}),
        predictor_(context.predictor),
        classes_(context.classes) {}

  void meet(VmId vm, Millis now) override {
    vm_classes_.grow_to(vm) = classes_.class_of(predictor_.predict(vm, now).median());
  }

  void host_changed(HostId host, const Event& /*cause*/) override { label(host); }

  void exchange_state(StateArchive& archive) override {
    archive.list("vm_classes", vm_classes_);
    for (const HostId host : fleet().hosts()) label(host);
  }

 private:
  Candidate candidate(VmId vm) const override {
    return {.vm = vm, .size = fleet().spec(vm).size, .lifetime_class = vm_classes_[vm]};
  }

  void label(HostId host) {
    int longest = kShort;
    for (const VmId vm : fleet().vms_on(host)) longest = std::max(longest, vm_classes_[vm]);
    placer().set_label(host, longest);
  }

  LifetimePredictor& predictor_;
  LifetimeClasses classes_;
  IdVector<VmId, int> vm_classes_;
};

}  // namespace

PolicyInfo la_binary_policy() {
  return {.name = "la-binary",
          .summary = "best fit among hosts of the same class, long or short",
          .make = make_policy<LaBinary>,
          .predicts = Predicts::kOnce,
          .own_edges = {2 * kHour}};
}

}  // namespace berth
