// Phrases that the explanations share.
#pragma once

#include <string>
#include <vector>

#include "base/phrases.h"
#include "decide/explain/findings.h"
#include "fleet/fleet.h"

namespace berth {

// "2.5 GiB"
std::string gib_text(Mebibytes memory);
// "4 cpus and 16 GiB"
std::string size_text(const Resources& size);
// "a, b and c", or "a, b, c and 7 more".
std::string names_text(const std::vector<std::string>& names);

inline const std::string& name_of(const Fleet& fleet, HostId host) { return fleet.spec(host).name; }
inline std::string name_of(const Fleet& fleet, VmId vm) { return fleet.spec(vm).label(); }

template <typename Ids>
std::string names_of(const Fleet& fleet, const Ids& ids) {
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const auto id : ids) names.push_back(name_of(fleet, id));
  return names_text(names);
}

// "rule-1 (keep a and b on different hosts)"
std::string rule_text(const Fleet& fleet, RuleId rule_id);

HostFigures figures_of(const Fleet& fleet, HostId host);

}  // namespace berth
