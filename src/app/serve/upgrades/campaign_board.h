// What the duty of upgrading shares with the replicas that answer requests, through the records.
#pragma once

#include <string>

#include "control/upgrade/visit_record.h"
#include "store/database.h"

namespace berth::serve {

// Notices in a cluster's scope. It has one or the other.
inline constexpr const char* kCalendarNotice = "upgrade calendar";
inline constexpr const char* kCalendarProblemNotice = "upgrade problem";

// Why the service may begin no visit until an operator resumes. Empty if it may.
std::string halt_of(const CampaignState& state);

// It is audited. Throws Blocked if there is no halt, or while anyone is acting on the cluster.
void lift_halt(Database& records, const std::string& cluster, const std::string& who, Millis now);

}  // namespace berth::serve
