#include "config/proposal.h"

#include <gmock/gmock.h>

#include "config/overrides.h"
#include "fleet/fleet.h"
#include "support/lab_config.h"

namespace berth {
namespace {

using testing::HasSubstr;

Snapshot two_hosts(Resources first_vm, Resources second_vm) {
  Snapshot snapshot;
  for (const auto& [name, size] : {std::pair("a", first_vm), std::pair("b \"2\"\n", second_vm)}) {
    const HostId host =
        snapshot.hosts.add({.spec = {.name = name, .size = {.cpus = 8 * kCpu, .memory = 64 * kGib}}});
    snapshot.vms.add({.spec = {.name = name, .size = size}, .host = host});
  }
  return snapshot;
}

TEST(Proposal, LetsTheRunningClusterFitAndLoseAHost) {
  Snapshot snapshot =
      two_hosts({.cpus = 20 * kCpu, .memory = 70 * kGib}, {.cpus = 13 * kCpu, .memory = kGib});
  const Config config = lab_config(proposed_tables(snapshot));
  std::vector<std::string> warnings;
  apply_overrides(config.root(), SnapshotNames(snapshot, warnings), snapshot);
  const HostSpec& host = snapshot.hosts.front().spec;
  EXPECT_EQ(host.cpu_overcommit, 5);
  EXPECT_EQ(host.reserved_memory, 4 * kGib);
  EXPECT_EQ(host.memory_overcommit, 1.2);
  EXPECT_TRUE(Fleet(snapshot).free(HostId(0)).covers({}));
}

TEST(Proposal, GoesByMeasuredUse) {
  Snapshot snapshot =
      two_hosts({.cpus = 2 * kCpu, .memory = 8 * kGib}, {.cpus = 2 * kCpu, .memory = 8 * kGib});
  for (SnapshotVm& vm : snapshot.vms) {
    vm.cpu_used = kCpu / 2;
    vm.memory_used = 8 * kGib;
  }
  snapshot.hosts.front().memory_used = 9 * kGib + 1;
  snapshot.hosts.back().memory_used = 18 * kGib;
  const Config config = lab_config(proposed_tables(snapshot));
  std::vector<std::string> warnings;
  apply_overrides(config.root(), SnapshotNames(snapshot, warnings), snapshot);
  EXPECT_EQ(snapshot.hosts.front().spec.cpu_overcommit, 3);
  EXPECT_EQ(snapshot.hosts.front().spec.memory_overcommit, 1);
  EXPECT_EQ(snapshot.hosts.front().spec.reserved_memory, 2 * kGib);
  EXPECT_EQ(snapshot.hosts.back().spec.reserved_memory, 10 * kGib);
}

TEST(Proposal, LeavesAPlatformsOwnLimits) {
  Snapshot snapshot = two_hosts({}, {});
  snapshot.hosts.back().spec.reserved_memory = 512;
  EXPECT_THAT(proposed_tables(snapshot), testing::AllOf(HasSubstr("its own"), testing::Not(HasSubstr("="))));
}

}  // namespace
}  // namespace berth
