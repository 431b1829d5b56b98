// Every policy, by name.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "decide/policy.h"

namespace berth {

enum class Predicts : std::uint8_t { kNothing, kOnce, kRepeatedly };

struct PolicyInfo {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Policy> (*make)(const PolicyContext&) = nullptr;
  bool main = false;            // Compared when the user names no policy.
  bool main_with_load = false;  // The same, where the trace has load or power.
  Predicts predicts = Predicts::kNothing;
  std::vector<Millis> own_edges;  // The classes it predicts, if not the configured ones.
  double move_budget = 0;         // Its default.
  // Where load or power is known, it reviews after each sample, manages power, and has no default cap.
  bool watches_load = false;
  double relearning_growth = 0;  // By what share the history must have grown before it learns again.

  bool uses_configured_classes() const { return predicts != Predicts::kNothing && own_edges.empty(); }
};

std::span<const PolicyInfo> policies();

// Throws an InputError that lists the names.
const PolicyInfo& find_policy(std::string_view name);

}  // namespace berth
