#include "platforms/libvirt/domain_state.h"

namespace berth::libvirt {

Phase phase_of(std::int64_t state, std::int64_t reason) {
  // VIR_DOMAIN_RUNNING_POSTCOPY_FAILED, which libvirt before 8.5 does not declare.
  constexpr std::int64_t kRunningPostCopyFailed = 11;
  switch (state) {
    case VIR_DOMAIN_SHUTOFF:
      return Phase::kStopped;
    case VIR_DOMAIN_PAUSED:
      if (reason == VIR_DOMAIN_PAUSED_MIGRATION) return Phase::kMigrating;
      if (reason == VIR_DOMAIN_PAUSED_POSTCOPY) return Phase::kPostCopy;
      return reason == VIR_DOMAIN_PAUSED_POSTCOPY_FAILED ? Phase::kPostCopyBroken : Phase::kPaused;
    case VIR_DOMAIN_RUNNING:
      if (reason == VIR_DOMAIN_RUNNING_POSTCOPY) return Phase::kPostCopy;
      return reason == kRunningPostCopyFailed ? Phase::kPostCopyBroken : Phase::kRunning;
    case VIR_DOMAIN_CRASHED:
    case VIR_DOMAIN_PMSUSPENDED:
      return Phase::kPaused;
    default:
      return Phase::kRunning;
  }
}

DomainState state_of(virDomain* domain) {
  DomainState found;
  checked(virDomainGetState(domain, &found.state, &found.reason, 0));
  return found;
}

std::optional<Transfer> transfer_of(virDomain* domain) {
  int type = VIR_DOMAIN_JOB_NONE;
  Parameters job;
  checked(virDomainGetJobStats(domain, &type, &job.items, &job.count, 0));
  const auto figure = [&job](const char* name) { return number_in(job.all(), name).value_or(0); };
  if (type == VIR_DOMAIN_JOB_NONE ||
      figure(VIR_DOMAIN_JOB_OPERATION) != VIR_DOMAIN_JOB_OPERATION_MIGRATION_OUT)
    return std::nullopt;
  return Transfer{.total_bytes = figure(VIR_DOMAIN_JOB_MEMORY_TOTAL),
                  .remaining_bytes = figure(VIR_DOMAIN_JOB_MEMORY_REMAINING),
                  .round = figure(VIR_DOMAIN_JOB_MEMORY_ITERATION),
                  .sent_bytes_per_s = static_cast<double>(figure(VIR_DOMAIN_JOB_MEMORY_BPS)),
                  .dirtied_bytes_per_s = static_cast<double>(figure(VIR_DOMAIN_JOB_MEMORY_DIRTY_RATE)) *
                                         static_cast<double>(figure(VIR_DOMAIN_JOB_MEMORY_PAGE_SIZE))};
}

}  // namespace berth::libvirt
