// The replicas of the service that share the records. Their signs of life only even out the work: locks
// decide who may act.
#pragma once

#include <cstdint>
#include <string>

#include "base/units.h"
#include "store/database.h"

namespace berth {

inline constexpr Millis kHeartbeatEvery = 2 * kSecond;

// Returns how many replicas live, this one included.
std::int64_t send_heartbeat(Database& records, const std::string& replica, const std::string& url,
                            Millis now);
void withdraw_replica(Database& records, const std::string& replica);

void note_owner(Database& records, const std::string& cluster, const std::string& replica);
// Empty unless the cluster's latest owner lives, and has said where it is reached.
std::string owner_url(Database& records, const std::string& cluster);

}  // namespace berth
