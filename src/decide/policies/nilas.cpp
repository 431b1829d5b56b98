// Non-invasive lifetime-aware scheduling (Ling et al., MLSys 2025).
#include "decide/place/exit_times.h"
#include "decide/place/terms.h"
#include "decide/policies/each_policy.h"
#include "decide/scoring_policy.h"

namespace berth {
namespace {

class Nilas : public ScoringPolicy {
 public:
  explicit Nilas(const PolicyContext& context)
      : ScoringPolicy(context, {open_last(), tight_fit()}), exits_(context) {
    placer().add_term(exits_.extension_term());
  }

  void meet(VmId vm, Millis now) override { exits_.meet(vm, now); }
  void host_changed(HostId host, const Event& /*cause*/) override { exits_.host_changed(host); }

  Plan review(Millis now, std::size_t max_moves) override {
    exits_.refresh(now);
    return ScoringPolicy::review(now, max_moves);
  }

  void exchange_state(StateArchive& archive) override { exits_.exchange_state(archive); }

 private:
  Candidate candidate(VmId vm) const override {
    return {.vm = vm, .size = fleet().spec(vm).size, .expected_exit = exits_.of(vm)};
  }

  ExitTimes exits_;
};

}  // namespace

PolicyInfo nilas_policy() {
  return {.name = "nilas",
          .summary = "the host whose life the VM extends least",
          .make = make_policy<Nilas>,
          .predicts = Predicts::kRepeatedly,
          .own_edges = {30 * kMinute, 2 * kHour, 12 * kHour, 168 * kHour, 1000 * kHour}};
}

}  // namespace berth
