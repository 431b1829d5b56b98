// Why a VM cannot move, or where it cannot go, and what would change that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decide/explain/findings.h"
#include "decide/plan/draft.h"

namespace berth {

struct Refusal {
  std::string reason;
  std::vector<RuledOut> ruled_out;
  std::string remedy;
};

// Completes "the VM ...". Absent for a VM that is free to move.
std::optional<Refusal> why_immovable(const Draft& draft, VmId vm);

struct Survey {
  std::vector<HostId> fitting;
  std::vector<RuledOut> ruled_out;  // The commonest first.
  std::string remedy;               // For the nearest miss.

  // "2 hosts have too little free memory; 1 host is off"
  std::string text() const;
};

// Looks at every host but the VM's own. With `to_mend`, a host that would not mend that rule is out.
Survey survey_hosts(const Draft& draft, VmId vm, Caution caution, RuleId to_mend = {});
Survey survey_among(const Draft& draft, VmId vm, std::span<const HostId> hosts, Caution caution,
                    RuleId to_mend = {});

// Why a finished plan leaves the VM where it is. Completes "the VM ...".
Refusal why_it_stays(const Draft& draft, VmId vm, Caution caution, RuleId to_mend = {});

}  // namespace berth
