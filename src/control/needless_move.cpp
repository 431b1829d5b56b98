#include "control/needless_move.h"

#include <algorithm>

namespace berth {

bool has_lost_its_vm(const NamedAction& action, const FreshView& view) {
  if (action.type != ActionType::kMigrate) return false;
  const auto is_silent = [&view](const std::string& host) {
    return view.state_of(host).value_or(HostState::kFailed) == HostState::kFailed;
  };
  // libvirt's VMs go by their UUIDs once two share a name.
  const auto is_its_vm = [&action](const SnapshotVm& vm) {
    return vm.spec.name == action.vm || vm.spec.display_name == action.vm;
  };
  return !is_silent(action.from) && !is_silent(action.host) &&
         std::ranges::none_of(view.snapshot().vms, is_its_vm);
}

bool is_fulfilled(const ActionRecord& record) {
  return record.state == ActionState::kSucceeded ||
         (record.state == ActionState::kSkipped && record.detail == kVmIsGone);
}

}  // namespace berth
