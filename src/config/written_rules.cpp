#include "config/written_rules.h"

#include <set>

#include "formats/snapshot/parts.h"
#include "platforms/connection.h"

namespace berth {

void check_written_rules(const JsonValue& root) {
  std::vector<std::string> about_no_cluster;
  written_rules(root, SnapshotNames(Snapshot(), about_no_cluster));
}

std::vector<Rule> written_rules(const JsonValue& root, const SnapshotNames& names) {
  std::vector<Rule> rules;
  const auto list = root.find("rules");
  if (!list) return rules;
  if (list->kind() == JsonKind::kObject) list->fail("begin each rule with [[rules]], in double brackets");
  ListedIds ids("rules");
  for (const JsonValue& entry : list->items(limits::kRules)) {
    Rule rule = read_rule_terms(entry, rules.size() + 1);
    ids.add(rule.name, entry);
    std::set<VmId> vms;
    const JsonValue vm_list = member(entry, "vms");
    for (const JsonValue& name : vm_list.items()) {
      for (const VmId vm : names.vms(name.name(), vm_list)) vms.insert(vm);
    }
    std::set<HostId> hosts;
    if (const auto host_list = entry.find("hosts")) {
      for (const JsonValue& name : host_list->items()) {
        if (const auto host = names.host(name.name(), *host_list)) hosts.insert(*host);
      }
    }
    rule.vms.assign(vms.begin(), vms.end());
    rule.hosts.assign(hosts.begin(), hosts.end());
    rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace berth
