#include "decide/place/terms.h"
#include "decide/policies/each_policy.h"
#include "decide/scoring_policy.h"

namespace berth {
namespace {

class BestFit : public ScoringPolicy {
 public:
  explicit BestFit(const PolicyContext& context) : ScoringPolicy(context, {open_last(), tight_fit()}) {}
};

}  // namespace

PolicyInfo best_fit_policy() {
  return {.name = "best-fit",
          .summary = "the occupied host left fullest",
          .make = make_policy<BestFit>,
          .main = true,
          .main_with_load = true};
}

}  // namespace berth
