// Reads a snapshot's rules.
#include <fmt/core.h>

#include <array>

#include "formats/limits.h"
#include "formats/snapshot/parts.h"

namespace berth {
namespace {

constexpr auto kKeys =
    std::to_array<std::string_view>({"id", "type", "vms", "hosts", "level", "max", "soft"});
constexpr auto kTypeWords = std::to_array<std::string_view>({"apart", "together", "on_hosts"});
constexpr std::array kTypes{RuleType::kApart, RuleType::kTogether, RuleType::kOnHosts};
constexpr auto kLevelWords = std::to_array<std::string_view>({"host", "rack"});
constexpr std::array kLevels{RuleLevel::kHost, RuleLevel::kRack};

template <typename IdType>
std::vector<IdType> read_members(const JsonValue& list, const ListedIds& ids) {
  return read_set(list, limits::kRuleMembers, [&](const JsonValue& id) { return IdType(ids.position(id)); });
}

RuleType read_type(const JsonObject& rule) {
  const std::size_t word = rule.at("type").word(kTypeWords);
  const RuleType type = kTypes.at(word);
  const auto refuse_unless = [&](bool belongs, std::string_view key) {
    if (const auto stray = rule.find(key); stray && !belongs)
      stray->fail(fmt::format("does not belong in a rule of type {}", kTypeWords.at(word)));
  };
  refuse_unless(type == RuleType::kOnHosts, "hosts");
  refuse_unless(type != RuleType::kOnHosts, "level");
  refuse_unless(type == RuleType::kApart, "max");
  return type;
}

Rule read_rule(const JsonObject& rule, const SnapshotDraft& draft) {
  const auto id = rule.find("id");
  Rule result{.name = id ? id->name() : fmt::format("rule-{}", draft.snapshot.rules.size() + 1),
              .type = read_type(rule)};
  result.vms = read_members<VmId>(rule.at("vms"), draft.vm_ids);
  if (result.type == RuleType::kOnHosts) {
    result.hosts = read_members<HostId>(rule.at("hosts"), draft.host_ids);
    if (result.hosts.empty()) rule.at("hosts").fail("lists no hosts, so its VMs could run nowhere");
  }
  if (const auto level = rule.find("level")) result.level = kLevels.at(level->word(kLevelWords));
  if (const auto max = rule.find("max")) result.max = max->whole_number(1, limits::kSnapshotVms);
  if (const auto soft = rule.find("soft")) result.soft = soft->boolean();
  return result;
}

}  // namespace

void read_snapshot_rules(const JsonValue& list, SnapshotDraft& draft) {
  ListedIds ids("rules");
  std::size_t members = 0;
  for (const JsonValue& entry : list.items(limits::kRules)) {
    const Rule& rule = draft.snapshot.rules.emplace_back(read_rule(JsonObject(entry, kKeys), draft));
    ids.add(rule.name, entry);
    members += rule.vms.size() + rule.hosts.size();
    if (members > limits::kRuleMembers)
      list.fail(fmt::format("have more than the limit of {} members in all", limits::kRuleMembers));
  }
}

}  // namespace berth
