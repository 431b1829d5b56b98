#pragma once

#include <string_view>
#include <vector>

#include "fleet/snapshot.h"
#include "formats/name_index.h"

namespace berth::serve {

// Finds the VMs of a snapshot that hold room, by id or else by name.
class VmNames {
 public:
  explicit VmNames(const Snapshot& snapshot) {
    for (const auto name : {&VmSpec::name, &VmSpec::display_name}) {
      for (const VmId vm : snapshot.vms.ids()) {
        const VmSpec& spec = snapshot.vms[vm].spec;
        if (spec.holds_room() && names_.add(spec.*name).is_new) vms_.push_back(vm);
      }
    }
  }

  // None if there is no such VM.
  VmId find(std::string_view name) const {
    const auto number = names_.find(name);
    return number ? vms_[*number] : VmId();
  }

 private:
  NameIndex names_;
  std::vector<VmId> vms_;
};

}  // namespace berth::serve
