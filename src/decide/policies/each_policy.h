// Each is defined in the file of its name.
#pragma once

#include "decide/policies/registry.h"

namespace berth {

PolicyInfo best_fit_policy();
PolicyInfo dvla_policy();
PolicyInfo first_fit_policy();
PolicyInfo la_binary_policy();
PolicyInfo lava_policy();
PolicyInfo nilas_policy();
PolicyInfo random_policy();
PolicyInfo spread_policy();

template <typename PolicyType>
std::unique_ptr<Policy> make_policy(const PolicyContext& context) {
  return std::make_unique<PolicyType>(context);
}

}  // namespace berth
