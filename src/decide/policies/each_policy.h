// Each is defined in the file of its name, or of the policy that it is a form of.
#pragma once

#include "decide/policies/registry.h"

namespace berth {

// The default of policies that migrate, where neither load nor power is known.
inline constexpr double kUsualMoveBudget = 0.02;

PolicyInfo berth_policy();
PolicyInfo best_fit_policy();
PolicyInfo cost_matrix_policy();
PolicyInfo cost_overheads_policy();
PolicyInfo cost_power_policy();
PolicyInfo dvla_policy();
PolicyInfo first_fit_policy();
PolicyInfo gp_threshold_policy();
PolicyInfo la_binary_policy();
PolicyInfo lava_policy();
PolicyInfo lr_mmt_policy();
PolicyInfo nilas_policy();
PolicyInfo random_policy();
PolicyInfo spread_policy();

template <typename PolicyType>
std::unique_ptr<Policy> make_policy(const PolicyContext& context) {
  return std::make_unique<PolicyType>(context);
}

}  // namespace berth
