// What an outside scheduler asks, and is told. Things go by name, which outlasts any one look.
#pragma once

#include <string>
#include <vector>

#include "decide/explain/findings.h"
#include "fleet/specs.h"

namespace berth::serve {

struct Newcomer {
  Resources size;
  std::shared_ptr<const VmNeeds> needs;  // Null for most.
  std::string tenant;                    // Its VMs are spread over hosts where there is a choice.
  std::vector<std::string> rules;        // That it joins. Sorted.

  // The same for two that fit the same hosts.
  std::string shape() const;
};

struct PlacementQuestion {
  Newcomer vm;
  std::vector<std::string> hosts;  // To choose among. Empty for all.
  bool use_spare = false;          // The room for host failures may be taken, as a last resort.
};

struct Placement {
  std::string host;  // Empty if none can take it.
  std::string reason;
  bool keeps_spare = true;
  // Without a host.
  std::vector<RuledOut> ruled_out;
  std::string remedy;
};

}  // namespace berth::serve
