// Reads snapshots that a test writes in place.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "formats/snapshot/snapshot_reader.h"
#include "support/temp_dir.h"

namespace berth {

class SnapshotRig : public testing::Test {
 protected:
  Snapshot read(const std::string& text) { return read_snapshot(dir.write("cluster.json", text), warnings); }

  // Hosts a and b, and VMs x and y on a. `host` and `vm` are more keys for a and x, and `top` for the
  // snapshot.
  struct Extras {
    std::string top, host, vm;
  };
  static std::string cluster(const Extras& extras) {
    const auto more = [](const std::string& keys) { return keys.empty() ? "" : ", " + keys; };
    return R"({"hosts": [{"id": "a", "cpus": 16, "memory_gib": 64)" + more(extras.host) +
           R"(}, {"id": "b", "cpus": 8, "memory_gib": 32}],
              "vms": [{"id": "x", "host": "a", "cpus": 4, "memory_gib": 8)" +
           more(extras.vm) + R"(}, {"id": "y", "host": "a", "cpus": 1, "memory_gib": 2}])" +
           more(extras.top) + "}";
  }
  static std::string with_rules(const std::string& rules) {
    return cluster({.top = R"("rules": [)" + rules + "]"});
  }

  auto reading(const std::string& text) {
    return [this, text] { read(text); };
  }

  TempDir dir;
  std::vector<std::string> warnings;
};

}  // namespace berth
