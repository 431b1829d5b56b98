// Compares two traces in everything that a replay can see.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "formats/trace/trace.h"

namespace berth {

inline auto fields(const HostSpec& host) {
  return std::tie(host.name, host.rack, host.size, host.reserved_memory, host.cpu_overcommit,
                  host.memory_overcommit, host.boot_ms, host.given_shutdown_ms, host.create_ms,
                  host.migration_overhead_ms, host.link_gbps, host.uplink_gbps, host.availability,
                  host.mtbf_ms, host.cost_per_hour, host.watts, host.watts_estimated, host.keep_on,
                  host.tags);
}

inline auto fields(const TraceVm& vm) {
  return std::tuple(vm.spec.name, vm.spec.size, vm.spec.migratable, vm.spec.profile(), vm.start, vm.end,
                    vm.host, vm.spec.automation,
                    vm.spec.needs ? vm.spec.needs->tags : std::vector<std::string>());
}

inline auto fields(const Rule& rule) {
  return std::tie(rule.name, rule.type, rule.vms, rule.hosts, rule.level, rule.max, rule.soft);
}

inline auto fields(const TraitColumn& trait) { return std::tie(trait.name, trait.values, trait.cells); }

inline auto fields(const HostFailure& failure) {
  return std::tie(failure.host, failure.start, failure.end, failure.warning_ms);
}

MATCHER(has_same_fields, "") { return fields(std::get<0>(arg)) == fields(std::get<1>(arg)); }

inline bool same_cells(const std::vector<float>& left, const std::vector<float>& right) {
  return std::ranges::equal(left, right, [](float one, float other) {
    return one == other || (std::isnan(one) && std::isnan(other));
  });
}

inline void expect_same_trace(const Trace& actual, const Trace& expected) {
  EXPECT_THAT(actual.hosts, testing::Pointwise(has_same_fields(), expected.hosts));
  EXPECT_THAT(actual.vms, testing::Pointwise(has_same_fields(), expected.vms));
  EXPECT_THAT(actual.traits, testing::Pointwise(has_same_fields(), expected.traits));
  EXPECT_THAT(actual.failures, testing::Pointwise(has_same_fields(), expected.failures));
  EXPECT_THAT(actual.rules, testing::Pointwise(has_same_fields(), expected.rules));
  EXPECT_EQ(actual.placements, expected.placements);
  EXPECT_EQ(actual.host_periods, expected.host_periods);
  EXPECT_EQ(std::tie(actual.survivors_only, actual.caveats),
            std::tie(expected.survivors_only, expected.caveats));
  EXPECT_EQ(actual.usage.times, expected.usage.times);
  EXPECT_EQ(actual.usage.end, expected.usage.end);
  EXPECT_EQ(actual.usage.vms, expected.usage.vms);
  EXPECT_TRUE(same_cells(actual.usage.percents, expected.usage.percents));
  EXPECT_TRUE(same_cells(actual.usage.memory_gib, expected.usage.memory_gib));
  EXPECT_EQ(std::tie(actual.begin, actual.finish, actual.dated, actual.synthetic),
            std::tie(expected.begin, expected.finish, expected.dated, expected.synthetic));
}

}  // namespace berth
