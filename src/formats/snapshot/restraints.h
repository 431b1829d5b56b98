// Ways to narrow what a plan may do with a VM.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "fleet/snapshot.h"

namespace berth {

// VMs may share their needs, so this gives the VM a copy of its own to change.
inline VmNeeds& own_needs(VmSpec& vm) {
  const auto needs = std::make_shared<VmNeeds>(vm.needs ? *vm.needs : VmNeeds{});
  vm.needs = needs;
  return *needs;
}

// `obstacle` follows "it", as in "has a local disk". An earlier one stays.
inline void hold_in_place(VmSpec& vm, std::string obstacle) {
  if (!vm.migratable) return;
  vm.migratable = false;
  own_needs(vm).obstacle = std::move(obstacle);
}

inline void hold_if_moving(SnapshotVm& vm) {
  if (vm.moving) hold_in_place(vm.spec, "is being migrated already");
}

}  // namespace berth
