#include "decide/policies/registry.h"

#include "base/choice.h"
#include "decide/policies/each_policy.h"

namespace berth {
namespace {

// Acela schedules upgrades and says nothing of VMs. A replay gives the policy of this name its durations.
PolicyInfo acela_policy() {
  return {.name = "acela",
          .summary = "best-fit, with a trace's upgrades scheduled by Acela's predictions",
          .make = best_fit_policy().make};
}

}  // namespace

std::span<const PolicyInfo> policies() {
  static const std::vector<PolicyInfo> all{
      best_fit_policy(),    first_fit_policy(),    spread_policy(),     random_policy(),
      la_binary_policy(),   nilas_policy(),        lava_policy(),       dvla_policy(),
      lr_mmt_policy(),      gp_threshold_policy(), cost_power_policy(), cost_overheads_policy(),
      cost_matrix_policy(), acela_policy(),        berth_policy()};
  return all;
}

const PolicyInfo& find_policy(std::string_view name) { return find_choice(policies(), name, "policy"); }

}  // namespace berth
