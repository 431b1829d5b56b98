// A cluster in memory that a test changes by hand, and Berth's records of it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <utility>

#include "store/sightings.h"
#include "support/small_fleet.h"
#include "support/test_place.h"

namespace berth {

class WatchedCluster : public testing::Test {
 protected:
  static constexpr Millis kStart = 20'000 * kDay;

  static constexpr Millis minute(Millis count) { return kStart + count * kMinute; }

  WatchedCluster() {
    for (const HostSpec& host : like_hosts(2)) present.hosts.add({.spec = host});
  }

  SnapshotVm& add(std::string id, std::size_t host) {
    return present.vms.emplace_back(
        SnapshotVm{.spec = {.name = std::move(id), .size = size_of(4, 8)}, .host = HostId(host)});
  }
  SnapshotVm& vm(const std::string& id) {
    return *std::ranges::find(present.vms, id, [](const SnapshotVm& each) { return each.spec.name; });
  }
  void remove(const std::string& id) {
    std::erase_if(present.vms, [&id](const SnapshotVm& each) { return each.spec.name == id; });
  }

  void look_at(Millis minutes) {
    present.created = minute(minutes);
    record_sighting(records, present);
  }

  TempDir dir;
  Database records{test_place(dir)};
  Snapshot present{.cluster = "lab"};
};

}  // namespace berth
