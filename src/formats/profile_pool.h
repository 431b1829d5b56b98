// Lets VMs with equal profiles share one object, since a trace may have millions.
#pragma once

#include <map>
#include <memory>

#include "fleet/specs.h"

namespace berth {

class ProfilePool {
 public:
  // Null for the default profile.
  std::shared_ptr<const VmProfile> share(const VmProfile& profile);

 private:
  struct ByFields {
    bool operator()(const VmProfile& left, const VmProfile& right) const;
  };

  std::map<VmProfile, std::shared_ptr<const VmProfile>, ByFields> shared_;
};

}  // namespace berth
