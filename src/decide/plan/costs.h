// The one table of what a plan tries to lower. Terms are compared in order, so no gain in a later
// one pays for a loss in an earlier one. The same table is printed with the plan.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "decide/plan/draft.h"

namespace berth {

enum Term : std::uint8_t {
  kHardRules,
  kUndrained,
  kOverMemory,
  kOverCpu,
  kMissingSpares,
  kSoftRules,
  kUnevenness,
  kHostsOn,
  kTermCount,
};

struct CostTerm {
  std::string_view name;
  std::string_view purpose;  // Of lowering it.
  std::int64_t (*measure)(Draft&) = nullptr;
  double per_unit = 1;  // The measure's value for one of the units that the name gives.
  bool quick = true;    // Kept up to date, rather than worked out over all hosts.
};

// Indexed by Term.
std::span<const CostTerm, kTermCount> cost_terms();

using Cost = std::array<std::int64_t, kTermCount>;

// The slow terms read 0.
Cost quick_cost(Draft& draft);
Cost full_cost(Draft& draft);
// The same, given how many spares are missing, which is by far the slowest term.
Cost cost_with_spares(Draft& draft, std::int64_t missing_spares);

// With `end` and all later terms set to 0.
Cost terms_before(Cost cost, Term end);

// What a blocker reports when it is not 0.
inline Cost required_part(const Cost& cost) { return terms_before(cost, kMissingSpares); }

}  // namespace berth
