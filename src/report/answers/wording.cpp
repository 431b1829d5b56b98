#include "report/answers/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/plan_reader.h"
#include "report/figures.h"
#include "report/text.h"

namespace berth {
namespace {

std::string deed(const Snapshot& snapshot, const Action& action) {
  const std::string& host = snapshot.hosts[action.host].spec.name;
  if (action.type == ActionType::kPowerOn) return "Power on " + host;
  if (action.type == ActionType::kPowerOff) return "Power off " + host;
  if (action.type == ActionType::kClose) return "Close " + host + " to new VMs";
  return fmt::format("Migrate {} from {} to {}", snapshot.vms[action.vm].spec.label(),
                     snapshot.hosts[action.from].spec.name,
                     action.platform_chooses ? "a host that the platform chooses, such as " + host : host);
}

// It speaks of room alone, since a VM that only its own host can run is not counted.
std::string survival_text(const FailoverSummary& failover) {
  if (failover.survivable == 0) return "There is a host whose failure would leave VMs without room.";
  const std::string room =
      failover.survivable == 1
          ? "There is room for any one host to fail"
          : fmt::format("There is room for any {} hosts to fail together", whole_text(failover.survivable));
  if (failover.survivable >= failover.wanted) return room + '.';
  return fmt::format("{}, but not for the {} asked for.", room, whole_text(failover.wanted));
}

}  // namespace

std::string_view goal_name(Goal goal) {
  constexpr std::array kNames{"relieve", "even", "pack"};
  return kNames.at(static_cast<std::size_t>(goal));
}

std::string_view copy_mode_name(CopyMode mode) { return kCopyModeNames.at(static_cast<std::size_t>(mode)); }

std::string_view state_name(HostState state) {
  constexpr std::array kNames{"on", "off", "booting", "maintenance", "failed", "shutting down"};
  return kNames.at(static_cast<std::size_t>(state));
}

std::string vm_list(const Snapshot& snapshot, const std::vector<VmId>& vms, std::size_t most) {
  std::vector<std::string> labels;
  for (std::size_t index = 0; index < std::min(vms.size(), most); ++index) {
    labels.push_back(snapshot.vms[vms[index]].spec.label());
  }
  if (vms.size() > most) labels.push_back(whole_text(vms.size() - most) + " more");
  return list_text(labels);
}

std::string action_headline(const Snapshot& snapshot, const Action& action, const std::string& order) {
  std::vector<std::string> remarks;
  if (action.estimate_ms > 0) remarks.push_back(estimate_text(action.estimate_ms));
  if (action.downtime_ms > 0) remarks.push_back(pause_text(action.downtime_ms) + " pause");
  if (!order.empty()) remarks.push_back(order);
  if (action.needs_approval) remarks.emplace_back("needs approval");
  const std::string text = deed(snapshot, action);
  return remarks.empty() ? text : fmt::format("{} ({})", text, fmt::join(remarks, "; "));
}

std::string estimate_text(Millis estimate) {
  // Tenths of a second would claim a precision that no estimate has.
  return "about " + duration_text(round_up(estimate, kSecond));
}

std::string failover_text(const FailoverSummary& failover) {
  std::string text = survival_text(failover);
  if (failover.survivable == 0) return text;
  if (failover.tied_vms > 0)
    text += fmt::format(" That leaves out {} that no other host could run.",
                        quantity_text(failover.tied_vms, "VM"));
  if (!failover.verified) {
    text +=
        " This is unverified: some VMs need NUMA cells, hugepages, dedicated cpus or devices that the "
        "snapshot does not describe for every host.";
  }
  if (!failover.exhaustive) text += " There were too many combinations of hosts to try them all.";
  return text;
}

}  // namespace berth
