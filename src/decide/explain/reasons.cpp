#include "decide/explain/reasons.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "decide/explain/wording.h"
#include "decide/plan/sequence.h"
#include "decide/plan/shares.h"

namespace berth {
namespace {

class Narrator {
 public:
  Narrator(const Draft& draft, std::span<const Change> steps)
      : draft_(draft),
        fleet_(draft.fleet()),
        steps_(steps),
        arrivals_(fleet_.host_count()),
        sleeps_(fleet_.host_count()) {
    for (const RuleId rule : fleet_.rules().ids()) held_at_first_.add(fleet_.rules().breach(rule) == 0);
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Change& step = steps[index];
      if (step.vm) {
        arrivals_[step.to].push_back(index);
        last_moves_.grow_to(step.vm) = index;
      } else {
        sleeps_[step.to] = step.becomes == HostState::kOff;
      }
    }
  }

  // The fleet must be as it is just before the step.
  std::string reason_for(std::size_t index) const {
    const Change& step = steps_[index];
    if (!step.vm) return power_reason(index);
    std::vector<std::string> gains = gains_of(step);
    if (gains.empty()) return supporting_reason(index);
    if (last_moves_[step.vm] > index) gains.emplace_back("waits there for a later move");
    return names_text(gains);
  }

 private:
  const std::string& name(HostId host) const { return fleet_.spec(host).name; }

  // The next VM to arrive at the host after step `index`, or none.
  VmId next_arrival(HostId host, std::size_t index) const {
    const auto next = std::ranges::upper_bound(arrivals_[host], index);
    return next == arrivals_[host].end() ? VmId() : steps_[*next].vm;
  }

  std::string power_reason(std::size_t index) const {
    const HostId host = steps_[index].to;
    if (steps_[index].becomes == HostState::kOff) {
      const std::size_t stopped = fleet_.vms_on(host).size();
      return "saves power, as it runs nothing" +
             (stopped > 0 ? fmt::format("; wake it to start its {}", count_text(stopped, "stopped VM")) : "");
    }
    const VmId vm = next_arrival(host, index);
    return vm ? "gives room to " + fleet_.spec(vm).label() : spare_reason();
  }

  std::string spare_reason() const {
    return "keeps room for " + count_text(draft_.settings().spare_hosts, "host failure");
  }

  // Faults that the move itself lessens.
  std::vector<std::string> gains_of(const Change& move) const {
    const RuleBook& rules = fleet_.rules();
    const UseBook& use = fleet_.use();
    std::vector<std::string> gains;
    if (draft_.draining(move.from)) gains.push_back("drains " + name(move.from));
    for (const RuleId rule : rules.of(move.vm)) {
      if (rules.breach_change(rule, move.from, move.to) >= 0) continue;
      const char* verb = rules[rule].soft ? "comes nearer to " : "repairs ";
      gains.push_back((held_at_first_[rule] ? "restores " : verb) + rule_text(fleet_, rule));
    }
    if (draft_.draining(move.from)) return gains;
    if (fleet_.free(move.from).memory < 0 || (use.memory_excess(move.from) > 0 && use.memory(move.vm) > 0)) {
      gains.push_back(
          fmt::format("relieves {}, which is {} over its memory", name(move.from),
                      gib_text(std::max(-fleet_.free(move.from).memory, use.memory_excess(move.from)))));
    }
    if (draft_.cpu_excess(move.from) > 0 && use.cpu(move.vm) > 0) {
      gains.push_back(fmt::format("relieves {} from {}", name(move.from), shift_text(move, kUsedCpu, -1)));
    }
    return gains;
  }

  // "72% to 60% CPU", for the source (-1) or the target (+1).
  std::string shift_text(const Change& move, Dimension dimension, int sign) const {
    const HostId host = sign < 0 ? move.from : move.to;
    const std::int64_t load =
        dimension == kUsedCpu ? fleet_.use().cpu(move.vm).value_or(0) : fleet_.spec(move.vm).held().memory;
    const double before = host_share(fleet_, host, dimension);
    return fmt::format("{} to {} {}", percent_text(before, 0),
                       percent_text(before + sign * ratio(load, host_size(fleet_, host, dimension)), 0),
                       dimension == kUsedCpu ? "CPU" : "memory");
  }

  // For a move that mends nothing by itself.
  std::string supporting_reason(std::size_t index) const {
    const Change& move = steps_[index];
    if (sleeps_[move.from]) return fmt::format("empties {}, so that it can power off", name(move.from));
    const bool parks = last_moves_[move.vm] > index;
    const VmId heir = next_arrival(move.from, index);
    const bool needed = heir && draft_.obstacle(heir, move.from, Caution::kKnownUse) != Misfit::kNone;
    if (needed || (heir && draft_.settings().goal != Goal::kEven)) {
      return fmt::format("{}makes room on {} for {}", parks ? "parks it for now, which " : "",
                         name(move.from), fleet_.spec(heir).label());
    }
    if (parks) return "parks it until there is room where it is going";
    for (const RuleId rule : fleet_.rules().of(move.vm)) {
      const auto moves_later = [&](VmId member) {
        return member.index() < last_moves_.size() && last_moves_[member] > index;
      };
      if (draft_.settings().goal != Goal::kEven &&
          std::ranges::any_of(fleet_.rules()[rule].vms, moves_later)) {
        return "goes first, to keep " + rule_text(fleet_, rule);
      }
    }
    if (draft_.settings().goal != Goal::kEven) return spare_reason();
    const auto gap = [&](Dimension dimension) {
      return counts_in(fleet_, move.from, dimension) && counts_in(fleet_, move.to, dimension)
                 ? host_share(fleet_, move.from, dimension) - host_share(fleet_, move.to, dimension)
                 : -1;
    };
    const Dimension widest = std::ranges::max(kDimensions, {}, gap);
    return fmt::format("evens out {} from {}, and {} from {}", name(move.from), shift_text(move, widest, -1),
                       name(move.to), shift_text(move, widest, +1));
  }

  const Draft& draft_;
  const Fleet& fleet_;
  std::span<const Change> steps_;
  IdVector<HostId, std::vector<std::size_t>> arrivals_;
  IdVector<HostId, bool> sleeps_;
  IdVector<VmId, std::size_t> last_moves_;
  IdVector<RuleId, bool> held_at_first_;
};

}  // namespace

Plan plan_with_reasons(Draft& draft) {
  Plan plan = sequence_actions(draft.fleet(), draft.changes(), draft.settings().migration);
  for (Action& action : std::span(plan.actions).first(draft.start()))
    action.reason = "keeps new VMs away while it drains";

  const std::vector<Change> steps = draft.copy_changes(draft.start());
  draft.undo_to(draft.start());
  const Narrator narrator(draft, steps);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Action& action = plan.actions[draft.start() + index];
    action.reason = narrator.reason_for(index);
    action.platform_chooses =
        action.vm && misfit(draft.fleet(), action.vm, action.host) == Misfit::kTopologyUnknown;
    draft.redo(std::span(steps).subspan(index, 1));
  }
  return plan;
}

}  // namespace berth
