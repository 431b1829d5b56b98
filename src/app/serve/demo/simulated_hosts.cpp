#include "app/serve/demo/simulated_hosts.h"

#include "base/random.h"

namespace berth::serve {
namespace {

Millis duration_of(const HostJob& job) {
  const Millis least = job.type.empty() ? 3 * kMinute : 6 * kMinute;
  return least + static_cast<Millis>(Random(0, job.host + job.type + job.version).below(least / 2));
}

}  // namespace

SimulatedHosts::SimulatedHosts(std::function<Millis()> clock, std::span<const VisitRecord> visits)
    : clock_(std::move(clock)) {
  for (const VisitRecord& visit : visits) {
    if (!visit.boot_id.empty()) boot_ids_[visit.host] = visit.boot_id;
    for (const StepRecord& step : visit.steps) {
      if (step.duration_ms) versions_[{visit.host, step.type}] = step.version;
    }
  }
}

std::string SimulatedHosts::boot_id(const std::string& host) {
  return boot_ids_.try_emplace(host, "first boot").first->second;
}

std::string SimulatedHosts::version(const std::string& host, const std::string& type,
                                    const std::string& /*wanted*/) {
  return versions_.try_emplace({host, type}, "as delivered").first->second;
}

// A job that it does not know was begun before it was made, and is over.
JobStatus SimulatedHosts::look(const HostJob& job) {
  const Millis duration = duration_of(job);
  const auto started = started_.find(job.marker);
  if (started != started_.end() && clock_() < started->second + duration) return {};
  started_.erase(job.marker);
  if (job.type.empty()) {
    boot_ids_[job.host] = job.marker;
  } else {
    versions_[{job.host, job.type}] = job.version;
  }
  return {.stage = JobStatus::Stage::kEnded, .duration_ms = duration};
}

}  // namespace berth::serve
