// Replays one trace under several policies at once.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "decide/policies/registry.h"
#include "formats/trace/trace.h"
#include "simulate/results.h"
#include "simulate/settings.h"

namespace berth {

struct ComparisonRequest {
  std::string trace_name;
  std::vector<const PolicyInfo*> policies;
  ReplaySettings settings;
  unsigned threads = 0;                            // One per core for 0.
  std::optional<std::filesystem::path> event_log;  // For a single policy.
  std::function<void(double)> on_progress;         // Called from several threads.
};

// Those to compare when the user names none.
std::vector<const PolicyInfo*> usual_policies(const Trace& trace);

// What the user should know before trusting a comparison.
std::vector<std::string> comparison_warnings(const Trace& trace, const ComparisonRequest& request);

Comparison compare_policies(const Trace& trace, const ComparisonRequest& request);

}  // namespace berth
