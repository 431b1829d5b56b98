#include "decide/explain/refusals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "decide/explain/wording.h"
#include "decide/plan/evictions.h"

namespace berth {
namespace {

// In place of a rule's name.
constexpr std::string_view kRefused = "lately refused by the platform";

struct Miss {
  HostId host;
  Misfit constraint = Misfit::kNone;
  std::string_view detail;
};

// `party` is the VM and its companions.
Miss miss_on(const Draft& draft, VmId vm, std::span<const VmId> party, HostId host, Caution caution,
             RuleId to_mend) {
  const Fleet& fleet = draft.fleet();
  const RuleBook& rules = fleet.rules();
  const HostId from = fleet.host_of(vm);
  if (to_mend && rules.breach_change(to_mend, from, host) >= 0)
    return {host, Misfit::kRule, rules[to_mend].name};
  if (const RuleId group = from ? RuleId() : group_elsewhere(fleet, vm, host))
    return {host, Misfit::kRule, rules[group].name};

  if (std::ranges::any_of(party, [&](VmId member) { return draft.refused(member, host); }))
    return {host, Misfit::kRule, kRefused};

  Miss miss{host, draft.obstacle(vm, host, caution)};
  if (miss.constraint == Misfit::kNone && party.size() > 1) {
    const Resources need = held_by(fleet, party);
    for (const VmId member : party) {
      if (lasting_misfit(fleet, member, host) != Misfit::kNone)
        return miss_on(draft, member, std::span(&member, 1), host, caution, {});
    }
    if (!fleet.free(host).covers(need))
      miss.constraint = need.memory > fleet.free(host).memory ? Misfit::kMemory : Misfit::kCpus;
  }
  // Waking it would be no answer, so say what would still be wrong.
  if (miss.constraint == Misfit::kHostOff && draft.can_wake(host)) {
    if (const Misfit lasting = lasting_misfit(fleet, vm, host); lasting != Misfit::kNone)
      miss.constraint = lasting;
  }
  if (miss.constraint == Misfit::kMissingTag) miss.detail = *missing_tag(fleet.spec(vm), fleet.spec(host));
  if (miss.constraint == Misfit::kRule) miss.detail = rules[rule_against(fleet, vm, host)].name;
  return miss;
}

// Lower for a miss that is easier to put right.
std::pair<int, double> difficulty(const Draft& draft, VmId vm, const Miss& miss) {
  const Fleet& fleet = draft.fleet();
  const Misfit lasting = lasting_misfit(fleet, vm, miss.host);
  if (draft.draining(miss.host)) return {4, 0};
  if (lasting != Misfit::kNone)
    return {lasting == Misfit::kTopologyUnknown ? 2 : 3, shortfall(draft, vm, miss.host)};
  return {miss.constraint == Misfit::kRule || miss.constraint == Misfit::kHostFailed ? 1 : 0,
          shortfall(draft, vm, miss.host)};
}

std::string room_remedy(const Draft& draft, VmId vm, HostId host) {
  const Fleet& fleet = draft.fleet();
  const Resources need = held_by(fleet, with_companions(fleet, vm));
  const std::string& name = fleet.spec(host).name;
  if (!fleet.capacity(host).covers(need))
    return fmt::format("add a host with room for {}, or shrink the VM", size_text(need));
  const Resources lacking = need - fleet.free(host);
  if (lacking.cpus > 0 && lacking.memory > 0) return fmt::format("free {} on {}", size_text(lacking), name);
  if (lacking.memory > 0) return fmt::format("free {} of memory on {}", gib_text(lacking.memory), name);
  if (lacking.cpus > 0)
    return fmt::format("free {} of {}'s cpus, or raise its cpu_overcommit", to_cpus(lacking.cpus), name);
  return fmt::format("free room on {} outside its hugepages and dedicated cpus", name);
}

std::string remedy_for(const Draft& draft, VmId vm, const Miss& miss) {
  const Fleet& fleet = draft.fleet();
  const HostSpec& host = fleet.spec(miss.host);
  if (draft.draining(miss.host)) return "drain fewer hosts at once, or add a host";
  if (miss.detail == kRefused)
    return fmt::format("mend what made {} refuse it, and run berth apply --forget-refusals", host.name);
  switch (miss.constraint) {
    case Misfit::kHostClosed:
      return fmt::format("take {} out of maintenance", host.name);
    case Misfit::kHostFailed:
      return fmt::format("repair {}", host.name);
    case Misfit::kHostOff:
      return fmt::format("power on {}", host.name);
    case Misfit::kMissingTag:
      return fmt::format("provide {} on a host that lacks it, such as {}", miss.detail, host.name);
    case Misfit::kWiderThanHost:
      return fmt::format("add a host with at least {} cpus, or shrink the VM",
                         to_cpus(fleet.spec(vm).size.cpus));
    case Misfit::kRule:
      return fmt::format("make {} soft, or add a host that it allows", miss.detail);
    case Misfit::kCpus:
    case Misfit::kMemory:
      return room_remedy(draft, vm, miss.host);
    case Misfit::kUsedMemory:
      return fmt::format("lower the memory in use on {}", host.name);
    case Misfit::kTopologyUnknown:
      return fmt::format("give {}'s NUMA cells, hugepages, dedicated cpus and devices in the snapshot",
                         host.name);
    case Misfit::kUseUnknown: {
      std::vector<VmId> unknown(fleet.vms_on(miss.host).begin(), fleet.vms_on(miss.host).end());
      unknown.push_back(vm);
      std::erase_if(unknown, [&](VmId other) { return fleet.use().cpu(other).has_value(); });
      return "give cpu_used for " + names_of(fleet, unknown);
    }
    case Misfit::kHot: {
      const double share =
          ratio(fleet.use().least_cpu(miss.host) + fleet.use().cpu(vm).value_or(0), host.size.cpus);
      if (share > 1) return "add CPU capacity, or lower the load";
      return fmt::format("let {} run at {:.0f}% CPU with --hot-cpu, or add CPU capacity", host.name,
                         std::ceil(share * 100));
    }
    default:
      return fmt::format("free or add what it needs on {}, which {}", host.name, describe(miss.constraint));
  }
}

}  // namespace

std::optional<Refusal> why_immovable(const Draft& draft, VmId vm) {
  const Fleet& fleet = draft.fleet();
  const VmSpec& spec = fleet.spec(vm);
  if (draft.movable(vm)) return std::nullopt;
  if (!spec.migratable)
    return Refusal{.reason = spec.needs && !spec.needs->obstacle.empty()
                                 ? "is not migratable: it " + spec.needs->obstacle
                                 : "is not migratable",
                   .remedy = "stop it and move it offline, or make it migratable"};
  if (spec.automation == Automation::kForbidden) {
    return Refusal{.reason = "has its automation set to never",
                   .remedy = "move it by hand, or set its automation to advise"};
  }
  if (const HostId host = fleet.host_of(vm); !is_up(fleet.state(host))) {
    return Refusal{.reason = fmt::format("is on {}, which is down", fleet.spec(host).name),
                   .remedy = "bring that host up, or restart the VM elsewhere"};
  }
  if (!draft.must_leave(vm)) return Refusal{.reason = "is not running", .remedy = "plan with --move-stopped"};
  const Millis ago = std::max<Millis>(draft.settings().now - spec.last_moved, 0);
  return Refusal{.reason = fmt::format("moved {} ago, within the cooldown", duration_text(ago)),
                 .remedy = fmt::format("wait {}, or lower --cooldown",
                                       duration_text(draft.settings().cooldown_ms - ago))};
}

std::string Survey::text() const {
  std::vector<std::string> parts;
  parts.reserve(ruled_out.size());
  for (const RuledOut& group : ruled_out) parts.push_back(group.text);
  return parts.empty() ? "there is no other host" : fmt::format("{}", fmt::join(parts, "; "));
}

Survey survey_hosts(const Draft& draft, VmId vm, Caution caution, RuleId to_mend) {
  std::vector<HostId> others;
  for (const HostId host : draft.fleet().hosts()) {
    if (host != draft.fleet().host_of(vm)) others.push_back(host);
  }
  return survey_among(draft, vm, others, caution, to_mend);
}

Survey survey_among(const Draft& draft, VmId vm, std::span<const HostId> hosts, Caution caution,
                    RuleId to_mend) {
  Survey survey{.remedy = "add a host"};
  const std::vector<VmId> party = with_companions(draft.fleet(), vm);
  std::map<std::pair<Misfit, std::string_view>, std::size_t> counts;
  std::optional<std::pair<std::pair<int, double>, Miss>> nearest;
  for (const HostId host : hosts) {
    const Miss miss = miss_on(draft, vm, party, host, caution, to_mend);
    if (miss.constraint == Misfit::kNone) {
      survey.fitting.push_back(host);
      continue;
    }
    ++counts[{miss.constraint, miss.detail}];
    if (const auto how_hard = difficulty(draft, vm, miss); !nearest || how_hard < nearest->first)
      nearest = {how_hard, miss};
  }
  for (const auto& [key, count] : counts) {
    const auto& [constraint, detail] = key;
    std::string text = fmt::format("{} {}", count_text(count, "host"), describe(constraint, count != 1));
    if (!detail.empty()) text += fmt::format(" ({})", detail);
    if (detail == kRefused) text = count_text(count, "host") + " lately refused it";
    survey.ruled_out.push_back({constraint, std::string(detail), count, std::move(text)});
  }
  std::ranges::stable_sort(survey.ruled_out, std::greater(), &RuledOut::hosts);
  if (nearest) survey.remedy = remedy_for(draft, vm, nearest->second);
  return survey;
}

Refusal why_it_stays(const Draft& draft, VmId vm, Caution caution, RuleId to_mend) {
  if (auto refusal = why_immovable(draft, vm)) return *refusal;
  const Fleet& fleet = draft.fleet();
  Survey survey = survey_hosts(draft, vm, caution, to_mend);
  Refusal capped{
      fmt::format("would take the plan past its cap of {}", count_text(draft.settings().max_moves, "move")),
      survey.ruled_out, "raise --max-moves, or plan again after this plan"};
  if (survey.fitting.empty()) {
    const std::vector<VmId> party = with_companions(fleet, vm);
    const std::string lead = party.size() > 1 ? fmt::format("must stay with {}, and together they fit",
                                                            names_of(fleet, std::span(party).subspan(1)))
                                              : "fits";
    if (draft.settings().max_moves == kNoCap)
      return {lead + " nowhere else: " + survey.text(), survey.ruled_out, survey.remedy};
    return {lead + " nowhere else within the cap on moves: " + survey.text(), survey.ruled_out,
            "raise --max-moves, so that room can be made, or " + survey.remedy};
  }
  for (const RuleId rule : fleet.rules().of(vm)) {
    const Rule& group = fleet.rules()[rule];
    if (!group.is_hard(RuleType::kTogether) || rule == to_mend || group.vms.size() < 2) continue;
    if (draft.moves_left() < group.vms.size()) return capped;
    const auto stuck = std::ranges::find_if(group.vms, [&](VmId member) { return !draft.movable(member); });
    const std::string why =
        stuck == group.vms.end()
            ? "no host can take the whole group"
            : fleet.spec(*stuck).label() + " " + why_immovable(draft, *stuck).value_or(Refusal()).reason;
    return {fmt::format("is held by {}, and {}", rule_text(fleet, rule), why), survey.ruled_out,
            fmt::format("make {} soft", group.name)};
  }
  if (draft.moves_left() == 0) return capped;
  return {"fits elsewhere, but no sequence of moves was found that helps without harm", survey.ruled_out,
          "free more room on another host"};
}

}  // namespace berth
