// The synthetic traces that can be asked for by name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "formats/trace/trace.h"

namespace berth {

struct ScenarioSettings {
  std::size_t hosts = 0;
  std::int64_t days = 0;
  std::uint64_t seed = 1;
};

struct Scenario {
  std::string_view name;
  std::string_view summary;
  // Throws an InputError that holds only the cause, if the usage would be too large.
  Trace (*generate)(const ScenarioSettings&);
  ScenarioSettings defaults;
  std::int64_t most_host_days = 0;
};

// The first is the default.
std::span<const Scenario> scenarios();

// Throws an InputError that holds only the cause, which lists the names.
const Scenario& find_scenario(std::string_view name);

// At its default size.
Trace generate_scenario(std::string_view name, std::uint64_t seed);

}  // namespace berth
