// A placement rule as a table of weighted costs. The lowest sum wins, and ties go to the host
// listed first.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/capacity_index.h"

namespace berth {

// The usual range of a term's cost is from 0 to this.
inline constexpr Score kFullCost = 1'000'000'000;

// A VM in need of a host, with what its policy believes about it.
struct Candidate {
  VmId vm;
  Resources size;
  int lifetime_class = 0;
  Millis expected_exit = kNever;
  bool allow_unverified = false;  // A host of unknown topology will do.
};

struct ScoreTerm {
  std::string_view name;
  Score weight = 1;
  // No host of the group may cost less. A term that leaves this out is bounded by 0.
  std::function<Score(const Candidate&, const HostGroup&)> least_cost;
  // Needed only where the cost is not `least_cost` of the host alone.
  std::function<Score(const Candidate&, HostId)> cost;
};

using ScoreTable = std::vector<ScoreTerm>;

struct TermScore {
  std::string term;
  double score = 0;  // Weighted. Lower is better.
};

}  // namespace berth
