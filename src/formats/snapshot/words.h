// How snapshots spell each choice. A list of words and its list of values are in the same order.
#pragma once

#include <array>
#include <string_view>

#include "fleet/rule.h"
#include "fleet/specs.h"

namespace berth {

inline constexpr auto kHostStateWords =
    std::to_array<std::string_view>({"on", "off", "maintenance", "failed"});
inline constexpr std::array kHostStates{HostState::kOn, HostState::kOff, HostState::kMaintenance,
                                        HostState::kFailed};

inline constexpr auto kVmStateWords =
    std::to_array<std::string_view>({"running", "paused", "stopped", "template"});
inline constexpr std::array kVmStates{VmState::kRunning, VmState::kPaused, VmState::kStopped,
                                      VmState::kTemplate};

inline constexpr auto kAutomationWords = std::to_array<std::string_view>({"auto", "advise", "never"});
inline constexpr std::array kAutomations{Automation::kAuto, Automation::kAdvise, Automation::kForbidden};

inline constexpr auto kRuleTypeWords = std::to_array<std::string_view>({"apart", "together", "on_hosts"});
inline constexpr std::array kRuleTypes{RuleType::kApart, RuleType::kTogether, RuleType::kOnHosts};

inline constexpr auto kRuleLevelWords = std::to_array<std::string_view>({"host", "rack"});
inline constexpr std::array kRuleLevels{RuleLevel::kHost, RuleLevel::kRack};

}  // namespace berth
