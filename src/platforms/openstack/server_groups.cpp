#include "platforms/openstack/server_groups.h"

#include <algorithm>
#include <array>
#include <set>

#include "platforms/openstack/pages.h"
#include "platforms/reply_fields.h"

namespace berth::openstack {
namespace {

ServerGroup read_group(const JsonValue& entry) {
  constexpr auto kPolicies =
      std::to_array<std::string_view>({"affinity", "anti-affinity", "soft-affinity", "soft-anti-affinity"});
  const std::string_view policy = kPolicies.at(member(entry, "policy").word(kPolicies));
  // Names repeat, even within a project.
  Rule rule{.name = text_at(entry, "name") + '/' + member(entry, "id").name(),
            .type = policy.ends_with("anti-affinity") ? RuleType::kApart : RuleType::kTogether,
            .soft = policy.starts_with("soft")};
  if (const auto most = member(entry, "rules").find("max_server_per_host"))
    rule.max = most->whole_number(1, std::numeric_limits<std::int32_t>::max());
  rule.max = std::min<std::int64_t>(rule.max, limits::kSnapshotVms);
  return {.rule = std::move(rule),
          .project = text_at(entry, "project_id"),
          .members = texts_of(member(entry, "members"))};
}

}  // namespace

std::vector<ServerGroup> read_server_groups(Session& session) {
  std::vector<ServerGroup> groups;
  read_offset_pages(
      session, {.path = "/os-server-groups", .key = "server_groups", .query = {{"all_projects", "true"}}},
      [&](const JsonValue& entry) { groups.push_back(read_group(entry)); });
  std::ranges::sort(groups, {},
                    [](const ServerGroup& group) -> const std::string& { return group.rule.name; });
  return groups;
}

std::optional<Rule> rule_of(const ServerGroup& group, const std::map<std::string, VmId>& vms) {
  std::set<VmId> present;
  for (const std::string& id : group.members) {
    if (const auto vm = vms.find(id); vm != vms.end()) present.insert(vm->second);
  }
  if (present.size() < 2) return std::nullopt;
  Rule rule = group.rule;
  rule.vms.assign(present.begin(), present.end());
  return rule;
}

}  // namespace berth::openstack
