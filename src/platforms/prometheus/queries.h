// What Berth asks Prometheus about a cluster, from [prometheus] and its preset.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/json/object.h"

namespace berth {

// An empty query is not asked.
struct PromQueries {
  std::string vm_label = "vm";
  std::string host_label = "host";
  std::string cpu;     // Of a VM, in cpus.
  std::string memory;  // Of a VM, in bytes.
  std::string host_watts;
  std::string host_load;   // The share of its cpus that is busy.
  std::string host_fault;  // Not zero while something is wrong.
  std::string filter;
  Millis shortest_step_ms = 5 * kMinute;

  static std::vector<std::string_view> keys();
  static PromQueries read(const JsonObject& table);

  // With $step and $filter filled in.
  std::string expand(std::string_view query, Millis step_ms) const;
};

}  // namespace berth
