// The scaling policies, by name.

#include "decide/scale/rule.h"

#include "base/choice.h"

namespace berth {
namespace {

constexpr std::array<ScalePolicyInfo, 3> kPolicies{{
    {"hpa", "Kubernetes' rule, on the present load"},
    {"starix", "Covers the forecast of a four-branch network"},
    {kDefaultScalePolicy, "Weighs replicas against the risk of falling short"},
}};
constexpr std::array<const RuleMaker*, kPolicies.size()> kMakers{nullptr, &kStarixRule, &kBerthRule};

}  // namespace

const RuleMaker* maker_of(std::string_view policy) {
  return kMakers[static_cast<std::size_t>(&find_scale_policy(policy) - kPolicies.data())];
}

std::span<const ScalePolicyInfo> scale_policies() { return kPolicies; }

const ScalePolicyInfo& find_scale_policy(std::string_view name) {
  return find_choice(scale_policies(), name, "policy");
}

std::shared_ptr<const ScaleModel> train_scale_model(const TrainingJob& job) {
  const RuleMaker* maker = maker_of(job.policy);
  return maker == nullptr ? nullptr : std::make_shared<const ScaleModel>(maker->train(job));
}

}  // namespace berth
