#include "base/random.h"

#include "decide/place/admission.h"
#include "decide/place/terms.h"
#include "decide/policies/each_policy.h"
#include "decide/scoring_policy.h"
#include "fleet/fit.h"

namespace berth {
namespace {

class RandomHost : public ScoringPolicy {
 public:
  explicit RandomHost(const PolicyContext& context)
      : ScoringPolicy(context, {lottery(context.seed)}), guesses_(context.seed, "host guesses") {}

  // Guessing is as fair as the lottery, which has to visit every host that fits.
  HostId place(VmId vm, Millis now) override {
    constexpr int kGuesses = 32;
    Random random = guesses_.for_item(vm.index());
    for (int guess = 0; guess < kGuesses; ++guess) {
      const HostId host(random.below(fleet().host_count()));
      if (may_place(fleet(), vm, host)) return host;
    }
    return ScoringPolicy::place(vm, now);
  }

 private:
  Random guesses_;
};

}  // namespace

PolicyInfo random_policy() {
  return {.name = "random", .summary = "any host with room", .make = make_policy<RandomHost>};
}

}  // namespace berth
