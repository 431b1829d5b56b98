#include "formats/profile_pool.h"

#include <tuple>

namespace berth {
namespace {

// The binding stops compiling when VmProfile gains a member.
auto fields(const VmProfile& profile) {
  const auto& [service, importance, run, deadline, checkpoint, dirty_rate, working_set, application] =
      profile;
  return std::tie(service, importance, run, deadline, checkpoint, dirty_rate, working_set, application);
}

}  // namespace

bool ProfilePool::ByFields::operator()(const VmProfile& left, const VmProfile& right) const {
  return fields(left) < fields(right);
}

std::shared_ptr<const VmProfile> ProfilePool::share(const VmProfile& profile) {
  if (profile == VmProfile()) return nullptr;
  std::shared_ptr<const VmProfile>& shared = shared_[profile];
  if (!shared) shared = std::make_shared<const VmProfile>(profile);
  return shared;
}

}  // namespace berth
