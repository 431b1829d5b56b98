#include "app/recent_load.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/few_of.h"

namespace berth {
namespace {

constexpr Millis kStepsInWindow = 15;
constexpr Millis kStaleAfter = 5 * kMinute;

struct Summary {
  MilliCpus cpu_sum = 0;
  std::int64_t cpu_samples = 0;
  Millis cpu_seen = -kNever;
  std::optional<Mebibytes> most_memory;
  Millis memory_seen = -kNever;

  void add(const LoadSample& sample) {
    if (sample.use.cpu) {
      cpu_sum += *sample.use.cpu;
      ++cpu_samples;
      cpu_seen = sample.time;
    }
    if (sample.use.memory) {
      most_memory = std::max(most_memory, sample.use.memory);
      memory_seen = sample.time;
    }
  }
};

}  // namespace

void use_recent_load(LoadHistory& history, Millis window_ms, Snapshot& snapshot,
                     std::vector<std::string>& warnings) {
  const Millis now = snapshot.created.value_or(0);
  const Millis step_ms = std::max(window_ms / kStepsInWindow / kMinute, Millis{1}) * kMinute;
  std::map<std::string, std::vector<LoadSample>> samples;
  try {
    samples = history.load(snapshot, now - window_ms, now, step_ms);
  } catch (const RemoteError& error) {
    warnings.push_back(fmt::format(
        "the load history cannot be read, so only the platform's present readings count: {}", error.what()));
    return;
  }

  const Millis fresh_from = now - step_ms - kStaleAfter;
  std::vector<std::string> stale;
  std::vector<std::string> missing;
  for (SnapshotVm& vm : snapshot.vms) {
    if (vm.spec.state != VmState::kRunning) continue;
    Summary summary;
    for (const LoadSample& sample : samples[vm.spec.name]) summary.add(sample);
    if (!vm.memory_used && summary.memory_seen >= fresh_from) vm.memory_used = summary.most_memory;
    if (summary.cpu_samples == 0) {
      missing.push_back(vm.spec.label());
    } else if (summary.cpu_seen < fresh_from) {
      stale.push_back(vm.spec.label());
      vm.cpu_used.reset();
    } else {
      vm.cpu_used = summary.cpu_sum / summary.cpu_samples;
    }
  }
  if (!stale.empty())
    warnings.push_back("the load history is stale, so cpu use is unknown, for " + few_of(stale));
  if (!missing.empty()) {
    warnings.push_back(fmt::format(
        "there is no load history of the last {}, so only the platform's present reading counts, for {}",
        duration_text(window_ms), few_of(missing)));
  }
}

}  // namespace berth
