// The names and sentences that the answers share, as plain text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "decide/explain/findings.h"
#include "decide/plan/settings.h"
#include "fleet/snapshot.h"

namespace berth {

// As `--goal` takes it.
std::string_view goal_name(Goal goal);
// As `--copy-mode` takes it.
std::string_view copy_mode_name(CopyMode mode);
std::string_view state_name(HostState state);

// "a, b and c", or "a, b and 7 more" when there are over `most`.
std::string vm_list(const Snapshot& snapshot, const std::vector<VmId>& vms, std::size_t most);

// "Migrate db from a to c (about 40s; 45ms pause)". `order` joins the remarks unless it is empty.
std::string action_headline(const Snapshot& snapshot, const Action& action, const std::string& order = "");

// "about 40s"
std::string estimate_text(Millis estimate);

// Whole sentences on how many hosts may fail, and how sure that is.
std::string failover_text(const FailoverSummary& failover);

}  // namespace berth
