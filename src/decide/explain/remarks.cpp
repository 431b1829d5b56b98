#include "decide/explain/remarks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "decide/explain/blockers.h"
#include "decide/explain/wording.h"
#include "decide/plan/costs.h"
#include "decide/plan/shares.h"

namespace berth {
namespace {

constexpr std::size_t kMaxSoftRuleNotes = 10;

template <typename Ids, typename Test>
auto those_of(const Ids& ids, const Test& test) {
  std::vector<decltype(*ids.begin())> kept;
  for (const auto id : ids) {
    if (test(id)) kept.push_back(id);
  }
  return kept;
}

std::string spreads_text(const Fleet& fleet) {
  const auto points = [&](Dimension dimension) {
    return fmt::format("{:.1f} points", 100 * spread(fleet, dimension));
  };
  const std::string memory = "allocated memory differs by " + points(kAllocatedMemory);
  const auto known = those_of(fleet.hosts(), [&](HostId host) { return counts_in(fleet, host, kUsedCpu); });
  return known.size() > 1 ? memory + " and used CPU by " + points(kUsedCpu) : memory;
}

bool is_even(const Draft& draft) {
  return std::ranges::all_of(kDimensions, [&](Dimension dimension) {
    return spread(draft.fleet(), dimension) <= draft.settings().tolerance + kShareSlack;
  });
}

std::string evenness_note(const Draft& draft) {
  const std::string spreads = "between hosts, " + spreads_text(draft.fleet());
  if (is_even(draft)) return spreads + ", within the tolerance";
  if (draft.settings().goal != Goal::kEven)
    return spreads + "; that harms no VM, so only --goal even moves any for it";
  return spreads + (draft.moves_left() == 0 ? "; the cap on moves is reached"
                                            : "; no further move was found that brings them closer");
}

// Why the host is not emptied and powered off.
std::string why_it_stays_on(const Draft& draft, HostId host) {
  const Fleet& fleet = draft.fleet();
  if (fleet.spec(host).keep_on) return "marked keep_on";
  const auto stuck = [&](VmId vm) { return fleet.spec(vm).holds_room() && !draft.movable(vm); };
  if (std::ranges::any_of(fleet.vms_on(host), stuck)) return "holding a VM that may not move";
  if (!fleet.occupied(host)) return "needed as room for host failures";
  if (figures_of(fleet, host).vms > draft.moves_left())
    return "holding more VMs than the cap on moves leaves";
  return draft.settings().spare_hosts == 0
             ? "holding VMs that the other hosts cannot take"
             : "needed as room for host failures, or for VMs that the others cannot take";
}

void add_packing_notes(const Draft& draft, const FailoverVerdict& failover, std::vector<std::string>& notes) {
  if (failover.fatal && std::ranges::none_of(draft.changes(), &Change::powers_off)) {
    notes.emplace_back(
        "no host powers off while room for failures is lacking; --spare-hosts sets how much is kept");
    return;
  }
  std::map<std::string, std::vector<HostId>> by_reason;
  for (const HostId host : draft.fleet().hosts()) {
    if (draft.fleet().state(host) == HostState::kOn) by_reason[why_it_stays_on(draft, host)].push_back(host);
  }
  for (const auto& [reason, hosts] : by_reason) {
    notes.push_back(fmt::format("{} {} on, {}", names_of(draft.fleet(), hosts),
                                hosts.size() == 1 ? "stays" : "stay", reason));
  }
}

// The hosts that get a VM, and are hot if VMs of unknown use take all their cpus.
std::set<HostId> doubtful_targets(const Draft& draft) {
  std::set<HostId> hosts;
  if (draft.harmless_since(draft.start(), Caution::kWorstUse)) return hosts;
  const UseBook& use = draft.fleet().use();
  for (const Change& change : draft.changes()) {
    if (!change.vm || use.cpu(change.vm) == 0) continue;
    const HostId host = draft.fleet().host_of(change.vm);
    if (!use.knows_cpu(host) && use.most_cpu(host) > draft.hot_limit(host)) hosts.insert(host);
  }
  return hosts;
}

std::string purpose_text(const std::vector<CostChange>& costs) {
  std::vector<std::string> purposes;
  for (std::size_t term = 0; term < costs.size(); ++term) {
    if (costs[term].after < costs[term].before) purposes.emplace_back(cost_terms()[term].purpose);
  }
  return purposes.empty() ? "" : ", to " + names_text(purposes);
}

}  // namespace

std::string fatal_text(const Fleet& fleet, const FailureOutcome& fatal) {
  std::vector<std::string> rules;
  for (const RuleId rule : fleet.rules().of(fatal.without_room.front())) {
    if (!fleet.rules()[rule].soft) rules.push_back(fleet.rules()[rule].name);
  }
  return fmt::format("if {} {}, {} {} no room{}", names_of(fleet, fatal.hosts),
                     fatal.hosts.size() == 1 ? "fails" : "fail", names_of(fleet, fatal.without_room),
                     fatal.without_room.size() == 1 ? "finds" : "find",
                     rules.empty() ? "" : " that keeps " + names_text(rules));
}

std::vector<std::string> plan_warnings(const Draft& draft, const FailoverVerdict& failover) {
  const Fleet& fleet = draft.fleet();
  std::vector<std::string> warnings;
  const auto warn_of = [&](const auto& ids, const std::string& lead) {
    if (!ids.empty()) warnings.push_back(lead + ": " + names_of(fleet, ids));
  };
  if (failover.fatal) {
    warnings.push_back(fmt::format("room for {} cannot be had: {}",
                                   count_text(failover.summary.wanted, "host failure"),
                                   fatal_text(fleet, *failover.fatal)));
  }
  warn_of(failover.tied, "no other host could restart these VMs, whatever room it had");
  if (!failover.summary.verified)
    warnings.emplace_back(
        "failover room is unverified, since some VMs need a topology that is unknown on the hosts they would "
        "restart on");
  warn_of(those_of(fleet.hosts(),
                   [&](HostId host) { return is_up(fleet.state(host)) && fleet.free(host).cpus < 0; }),
          "hosts with more cpus allocated than their cpu_overcommit allows take no VM");
  warn_of(
      those_of(fleet.hosts(), [&](HostId host) { return draft.draining(host) && !is_up(fleet.state(host)); }),
      "hosts that are down cannot be closed, so a later plan may wake or use them");
  if (fleet.use().knows_any_cpu()) {
    warn_of(those_of(fleet.vms(), [&](VmId vm) { return !fleet.use().cpu(vm); }),
            "CPU use is unknown, and is never taken as zero, for");
    warn_of(
        doubtful_targets(draft),
        "no room was found that is sure to stay cool, so VMs go by known CPU use alone to hosts that might "
        "run hot");
  } else if (fleet.vm_count() > 0) {
    warnings.emplace_back(
        "no VM has cpu_used, so hot hosts cannot be seen and moves are judged by allocation alone");
  }
  return warnings;
}

std::vector<std::string> inaction_notes(const Draft& draft, const FailoverVerdict& failover) {
  const Fleet& fleet = draft.fleet();
  const RuleBook& rules = fleet.rules();
  std::vector<std::string> notes;
  const auto unmet =
      those_of(rules.ids(), [&](RuleId rule) { return rules[rule].soft && rules.breach(rule) > 0; });
  for (const RuleId rule : std::span(unmet).first(std::min(unmet.size(), kMaxSoftRuleNotes))) {
    notes.push_back(fmt::format("{} {}", rule_text(fleet, rule), why_broken(draft, rule).reason));
  }
  if (unmet.size() > kMaxSoftRuleNotes)
    notes.push_back(count_text(unmet.size() - kMaxSoftRuleNotes, "more soft rule") + " cannot be fully met");

  const auto cooling =
      those_of(fleet.vms(), [&](VmId vm) { return draft.cooling(vm) && fleet.spec(vm).active(); });
  if (!cooling.empty())
    notes.push_back("moved within the cooldown, and so left alone except by a drain: " +
                    names_of(fleet, cooling));
  if (draft.moves_left() == 0)
    notes.push_back(fmt::format("the cap of {} is reached", count_text(draft.settings().max_moves, "move")));

  if (draft.settings().goal == Goal::kPack) {
    add_packing_notes(draft, failover, notes);
  } else if (draft.settings().goal == Goal::kEven || (draft.mark() == 0 && !is_even(draft))) {
    notes.push_back(evenness_note(draft));
  }
  return notes;
}

std::string plan_summary(const Draft& draft, const ExplainedPlan& explained) {
  const std::string blocked = fmt::format("{} {}", count_text(explained.blockers.size(), "blocker"),
                                          explained.blockers.size() == 1 ? "remains" : "remain");
  std::vector<std::string> parts;
  const auto add = [&](ActionType type, const char* verb) {
    const auto count =
        static_cast<std::size_t>(std::ranges::count(explained.plan.actions, type, &Action::type));
    if (count > 0)
      parts.push_back(
          fmt::format("{} {}", verb, count_text(count, type == ActionType::kMigrate ? "migration" : "host")));
  };
  add(ActionType::kClose, "closes");
  add(ActionType::kPowerOn, "wakes");
  add(ActionType::kMigrate, "makes");
  add(ActionType::kPowerOff, "powers off");
  if (!parts.empty())
    return fmt::format("The plan {}{}{}.", names_text(parts), purpose_text(explained.costs),
                       explained.blockers.empty() ? "" : "; " + blocked);
  if (!explained.blockers.empty()) return fmt::format("No safe action was found, and {}.", blocked);

  std::vector<std::string> facts{draft.fleet().use().knows_any_cpu() ? "no host is hot or over its memory"
                                                                     : "no host is over its memory",
                                 "no hard rule is broken"};
  if (!draft.settings().drain.empty()) facts.emplace_back("the drained hosts run nothing");
  if (draft.settings().goal == Goal::kEven)
    facts.emplace_back(is_even(draft) ? "the hosts are within the tolerance"
                                      : "no allowed move makes the hosts more even");
  if (draft.settings().goal == Goal::kPack) facts.emplace_back("no further host can power off");
  return fmt::format("Nothing to do: {}.", names_text(facts));
}

}  // namespace berth
