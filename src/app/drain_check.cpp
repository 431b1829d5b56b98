#include "app/drain_check.h"

#include <algorithm>

#include "base/phrases.h"

namespace berth {
namespace {

std::string silence_text(const std::string& host) {
  return host + " does not answer, so it may still run VMs";
}

}  // namespace

std::vector<Blocker> silent_drains(const Snapshot& snapshot, std::span<const HostId> drained) {
  std::vector<Blocker> blockers;
  for (const HostId id : drained) {
    const SnapshotHost& host = snapshot.hosts[id];
    if (host.state != HostState::kFailed) continue;
    blockers.push_back({.subject = host.spec.name,
                        .reason = silence_text(host.spec.name),
                        .remedy = "bring it back, or check it yourself"});
  }
  return blockers;
}

std::vector<std::string> unfinished_drains(const Snapshot& snapshot, std::span<const std::string> drained) {
  std::vector<std::string> findings;
  for (const std::string& host : drained) {
    const auto is_it = [&host](const SnapshotHost& listed) { return listed.spec.name == host; };
    if (std::ranges::none_of(snapshot.hosts, is_it))
      findings.push_back(host + " is no longer listed, so it may still run VMs");
  }
  for (const HostId id : snapshot.hosts.ids()) {
    const std::string& host = snapshot.hosts[id].spec.name;
    if (std::ranges::count(drained, host) == 0) continue;
    std::vector<std::string> left;
    for (const SnapshotVm& vm : snapshot.vms) {
      if (vm.host == id && vm.spec.active()) left.push_back(vm.spec.label());
    }
    if (!left.empty()) {
      findings.push_back(host + " still runs " + list_text(left));
    } else if (snapshot.hosts[id].state == HostState::kFailed) {
      findings.push_back(silence_text(host));
    }
  }
  return findings;
}

}  // namespace berth
