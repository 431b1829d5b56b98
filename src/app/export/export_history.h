// A cluster's known history as a trace; see docs/export.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "control/cluster.h"
#include "formats/trace/trace.h"
#include "store/database.h"

namespace berth {

struct ExportRequest {
  std::optional<Millis> from;
  Millis step_ms = 5 * kMinute;
  bool survivors = false;  // Reach back before the record of deletions is complete.
};

struct ExportedHistory {
  std::optional<Trace> trace;  // Absent when there is no history to write. Its caveats say what is assumed.
  std::string reason;          // Why it starts where it does, or why there is none and what can be had.
  Millis complete_from = 0;    // Since then, no deleted VM is known to be missing.
  bool cut_short = false;      // It starts later than was asked, for want of that record.
};

// Takes a thorough snapshot, which needs `cluster` and `created`, and records it as a sighting.
// Throws RemoteError, and InputError for a request that cannot be met.
ExportedHistory export_history(const Cluster& cluster, Database& records, const ExportRequest& request,
                               std::vector<std::string>& warnings);

}  // namespace berth
