#include "decide/place/terms.h"
#include "decide/policies/each_policy.h"
#include "decide/scoring_policy.h"

namespace berth {
namespace {

// Ties go to the host listed first, so no further term is needed.
class FirstFit : public ScoringPolicy {
 public:
  explicit FirstFit(const PolicyContext& context) : ScoringPolicy(context, {open_last()}) {}
};

}  // namespace

PolicyInfo first_fit_policy() {
  return {.name = "first-fit",
          .summary = "the first occupied host with room",
          .make = make_policy<FirstFit>,
          .main = true};
}

}  // namespace berth
