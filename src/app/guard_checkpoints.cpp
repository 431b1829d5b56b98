#include <fmt/core.h>

#include <algorithm>

#include "app/guard_round.h"
#include "base/phrases.h"
#include "decide/power/hosts.h"

namespace berth {
namespace {

// A checkpoint that fails has still paused its VM, and one of unknown outcome may still be under way.
constexpr Millis kRetryAfter = 10 * kMinute;

bool is_whole(const KeptCheckpoint& kept) { return kept.cost_ms.has_value(); }

// Returns whether none is left over.
bool prune(GuardRound& round, const GuardedVm& vm) {
  const std::vector<KeptCheckpoint> all = round.records.checkpoints(vm.kept);
  std::int64_t surplus = std::ranges::count_if(all, is_whole) - round.recovery.settings().keep;
  for (const KeptCheckpoint& kept : all) {
    if (is_whole(kept) && surplus-- <= 0) continue;
    if (!is_whole(kept) && round.clock() < kept.asked + kRetryAfter) {
      round.report.problems.push_back(
          fmt::format("the last checkpoint of {} did not finish; the next comes {} after it", vm.id,
                      duration_text(kRetryAfter)));
      return false;
    }
    if (!round.may_act()) return false;
    round.recovery.drop_checkpoint(vm.kept, vm.host, kept.checkpoint);
    round.records.forget(vm.kept, kept);
  }
  return true;
}

Millis interval_after(const KeptCheckpoint& last, const HostSpec& host) {
  return young_interval({.checkpoint_ms = last.cost_ms}, host).value_or(kNever);
}

}  // namespace

void keep_checkpoints(GuardRound& round, const GuardedVm& vm) {
  const SnapshotVm* seen = round.find(vm.id);
  const std::set<std::string>& active = round.census.vms[vm.kept.identity].active;
  if (!vm.running || seen == nullptr || seen->moving || active != std::set{vm.host}) return;
  const HostSpec& host = round.snapshot.hosts[seen->host].spec;
  if (!host.mtbf_ms) {
    round.report.problems.push_back(fmt::format(
        "{} gets no checkpoint: their interval follows from mtbf_s, which {} lacks", vm.id, host.name));
    return;
  }
  if (!prune(round, vm)) return;
  const std::vector<KeptCheckpoint> earlier = round.records.checkpoints(vm.kept);
  if (!earlier.empty() && round.clock() < earlier.back().asked + interval_after(earlier.back(), host)) return;

  KeptCheckpoint next{
      .checkpoint = round.recovery.prepare_checkpoint(vm.kept, vm.host, std::to_string(round.clock())),
      .asked = round.clock()};
  if (!round.may_act()) return;
  // Noted first, so that what a crash leaves in the disks is found and deleted.
  round.records.save(vm.kept, next);
  const Millis began = round.clock();
  round.recovery.take_checkpoint(vm.kept, vm.host, next.checkpoint);
  const Millis cost_ms = std::max<Millis>(round.clock() - began, 1);
  next.cost_ms = cost_ms;
  round.records.save(vm.kept, next);
  round.report.done.push_back(fmt::format("took a checkpoint of {} in {}; the next is due in {}", vm.id,
                                          pause_text(cost_ms), duration_text(interval_after(next, host))));
  prune(round, vm);
}

}  // namespace berth
