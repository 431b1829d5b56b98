// What a comparison has something to say about, which decides the tables and charts that it gets.
#pragma once

#include <algorithm>

#include "simulate/results.h"

namespace berth {

// Its hosts have power curves, so runs are judged by energy rather than by hosts in use.
inline bool has_power(const Comparison& comparison) {
  const auto measured = [](const RunResult& run) { return run.energy_kwh.has_value(); };
  return !comparison.runs.empty() && std::ranges::all_of(comparison.runs, measured);
}

// The load of its hosts is known, from CPU use or from what power curves assume.
inline bool has_load(const Comparison& comparison) {
  const auto measured = [](const RunResult& run) { return run.mean_load.has_value(); };
  return has_power(comparison) || std::ranges::any_of(comparison.runs, measured);
}

inline bool has_costs_beside_energy(const Comparison& comparison) {
  const auto pays_more = [](const RunResult& run) {
    return run.money && run.money->total() > run.money->energy;
  };
  return std::ranges::any_of(comparison.runs, pays_more);
}

// Packing and lifetimes are beside the point when energy is measured and no VM ever arrives.
inline bool has_packing(const Comparison& comparison) {
  return !has_power(comparison) || comparison.trace.vms > comparison.trace.standing_vms;
}

// Without power curves these two are the subject, so a page says even that there is nothing to show.
inline bool has_lifetimes(const Comparison& comparison) {
  const auto measured = [](const RunResult& run) { return run.long_lived_density.has_value(); };
  return !has_power(comparison) ||
         (has_packing(comparison) && std::ranges::any_of(comparison.runs, measured));
}

inline bool has_predictions(const Comparison& comparison) {
  const auto scored = [](const RunResult& run) {
    return run.predictions && run.predictions->initial.scored > 0;
  };
  return !has_power(comparison) || (has_packing(comparison) && std::ranges::any_of(comparison.runs, scored));
}

}  // namespace berth
