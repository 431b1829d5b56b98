// Who decided what.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "base/units.h"
#include "store/database.h"

namespace berth {

// Who decides where a capability is `auto`. No token may have this name.
inline constexpr const char* kAutomatic = "auto";

struct AuditEntry {
  Millis time = 0;
  std::string who;
  std::string deed;     // "approve", "pause".
  std::string cluster;  // Empty if it concerns none.
  std::string detail;
  std::int64_t number = 0;  // Given when it is added.
};

// Call it in the transaction of the change that it records.
void add_audit_entry(Database& records, const AuditEntry& entry);
// The newest first.
std::vector<AuditEntry> audit_trail(Database& records, std::int64_t most,
                                    std::int64_t before = std::numeric_limits<std::int64_t>::max());
void prune_audit_trail(Database& records, const std::string& cluster, Millis before);

}  // namespace berth
