// Reads a snapshot's rules.
#include <fmt/core.h>

#include <array>

#include "formats/limits.h"
#include "formats/snapshot/parts.h"
#include "formats/snapshot/words.h"

namespace berth {
namespace {

constexpr auto kKeys =
    std::to_array<std::string_view>({"id", "type", "vms", "hosts", "level", "max", "soft"});

template <typename IdType>
std::vector<IdType> read_members(const JsonValue& list, const ListedIds& ids) {
  return read_set(list, limits::kRuleMembers, [&](const JsonValue& id) { return IdType(ids.position(id)); });
}

RuleType read_type(const JsonObject& rule) {
  const std::size_t word = rule.at("type").word(kRuleTypeWords);
  const RuleType type = kRuleTypes.at(word);
  const auto refuse_unless = [&](bool belongs, std::string_view key) {
    if (const auto stray = rule.find(key); stray && !belongs)
      stray->fail(fmt::format("does not belong in a rule of type {}", kRuleTypeWords.at(word)));
  };
  refuse_unless(type == RuleType::kOnHosts, "hosts");
  refuse_unless(type != RuleType::kOnHosts, "level");
  refuse_unless(type == RuleType::kApart, "max");
  return type;
}

Rule read_rule(const JsonValue& entry, const SnapshotDraft& draft) {
  Rule result = read_rule_terms(entry, draft.snapshot.rules.size() + 1);
  if (const auto vms = entry.find("vms")) result.vms = read_members<VmId>(*vms, draft.vm_ids);
  if (const auto hosts = entry.find("hosts")) result.hosts = read_members<HostId>(*hosts, draft.host_ids);
  return result;
}

}  // namespace

Rule read_rule_terms(const JsonValue& entry, std::size_t number) {
  const JsonObject rule(entry, kKeys);
  const auto id = rule.find("id");
  Rule result{.name = id ? id->name() : fmt::format("rule-{}", number), .type = read_type(rule)};
  rule.at("vms");
  if (result.type == RuleType::kOnHosts && rule.at("hosts").items().empty())
    rule.at("hosts").fail("lists no hosts, so its VMs could run nowhere");
  if (const auto level = rule.find("level")) result.level = kRuleLevels.at(level->word(kRuleLevelWords));
  if (const auto max = rule.find("max")) result.max = max->whole_number(1, limits::kSnapshotVms);
  if (const auto soft = rule.find("soft")) result.soft = soft->boolean();
  return result;
}

void read_snapshot_rules(const JsonValue& list, SnapshotDraft& draft) {
  ListedIds ids("rules");
  std::size_t members = 0;
  for (const JsonValue& entry : list.items(limits::kRules)) {
    const Rule& rule = draft.snapshot.rules.emplace_back(read_rule(entry, draft));
    ids.add(rule.name, entry);
    members += rule.vms.size() + rule.hosts.size();
    if (members > limits::kRuleMembers)
      list.fail(fmt::format("have more than the limit of {} members in all", limits::kRuleMembers));
  }
}

}  // namespace berth
