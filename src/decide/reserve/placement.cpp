#include "decide/reserve/placement.h"

#include <fmt/format.h>

namespace berth::serve {

std::string Newcomer::shape() const {
  std::string text = fmt::format("{} {}", size.cpus, size.memory);
  // With its length, no name can pass for two.
  const auto add = [&text](char kind, const std::string& name) {
    text += fmt::format(" {}{}:{}", kind, name.size(), name);
  };
  for (const std::string& rule : rules) add('r', rule);
  if (!needs) return text;
  for (const std::string& tag : needs->tags) add('t', tag);
  const VmTopology& topology = needs->topology;
  for (const auto& [device, count] : topology.devices) add('d', fmt::format("{}={}", device, count));
  return text + fmt::format(" {} {} {}", topology.numa_cells, topology.hugepage_kib, topology.dedicated_cpus);
}

}  // namespace berth::serve
