#include "report/comparison/energy.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/comparison/actual.h"
#include "report/comparison/topics.h"
#include "report/comparison/wording.h"
#include "report/figures.h"

namespace berth {
namespace {

using Run = const RunResult&;
using Runs = std::vector<const RunResult*>;

bool left_every_host_on(Run run, const TraceSummary& trace) {
  if (run.least_hosts_on == trace.hosts) return true;
  // A failed host draws no power either, and only the heat map tells it from one that was switched off.
  constexpr float kWhole = 0.9999F;
  const auto never_off = [](const HeatMap::Row& row) {
    return std::ranges::all_of(row.cells,
                               [](const HeatMap::Cell& cell) { return cell.on + cell.failed >= kWhole; });
  };
  return run.failures && !run.heat_map.rows.empty() && std::ranges::all_of(run.heat_map.rows, never_off);
}

double energy_of(const RunResult* run) { return run->energy_kwh.value_or(0); }
double overload_of(const RunResult* run) { return run->overload_share.value_or(0); }
double cost_of(const RunResult* run) { return total_cost(*run).value_or(0); }

std::string kwh_text(Run run) { return number_text(run.energy_kwh, 1) + " kWh"; }

// With the table's decimals, since runs often differ by little.
std::string overload_text(Run run) {
  if (overload_of(&run) <= 0) return "none";
  const std::string text = percent_text(run.overload_share, 2);
  return reads_as_zero(text) ? "under 0.01%" : text;
}

std::string lead_text(const Comparison& comparison, const Runs& comparable, Run least) {
  const std::string name = run_label(least);
  if (policy_count(comparison) == 1) return name + " used";
  if (comparable.size() == 1) return "Only " + name + ' ' + qualification(comparison) + ", and it used";
  const auto level = [&least](const RunResult* run) {
    return same_amount(energy_of(run), energy_of(&least));
  };
  const auto tied = static_cast<std::size_t>(std::ranges::count_if(comparable, level));
  if (tied == policy_count(comparison)) return "Every policy used as much energy as " + name + ':';
  return name + (tied > 1 ? " tied for" : " used") + " the least energy" +
         (comparable.size() < policy_count(comparison) ? " of those that " + qualification(comparison) : "") +
         ':';
}

std::string saving_text(Run run, const RunResult* reference) {
  if (reference == nullptr) return "";
  const std::optional<double> saved = saving(run.energy_kwh, reference->energy_kwh);
  if (!saved) return "";
  if (same_amount(energy_of(&run), energy_of(reference)))
    return is_actual(*reference) ? ", as much as the fleet really used" : "";
  if (is_actual(*reference))
    return fmt::format(", {} {} than the fleet really used", difference_text(*saved),
                       *saved > 0 ? "less" : "more");
  return fmt::format(", {} less than {} with every host on", difference_text(*saved), run_label(*reference));
}

std::string cost_text(Run run, const RunResult* rival) {
  if (!run.money) return "";
  const std::string cost = ", at a cost of " + number_text(total_cost(run), 2);
  return rival != nullptr && rival->money ? cost + " against " + number_text(total_cost(*rival), 2) : cost;
}

// Everything that the run did to VMs, so that no saving is told without it.
std::string toll_text(Run run, const RunResult* rival) {
  std::vector<std::string> tolls{run.migrations > 0 ? "made " + quantity_text(run.migrations, "migration")
                                                    : "moved no VM"};
  if (overload_of(&run) > 0) {
    tolls.push_back(fmt::format(
        "was overloaded for {} of its host-hours{}", overload_text(run),
        rival != nullptr ? fmt::format(" ({}: {})", run_label(*rival), overload_text(*rival)) : ""));
  } else if (run.overload_share && run.out_of_memory_share.value_or(0) == 0) {
    tolls.emplace_back("overloaded no host");
  }
  if (run.out_of_memory_share > 0)
    tolls.push_back("ran out of memory for " + difference_text(run.out_of_memory_share.value_or(0)) +
                    " of its host-hours");
  tolls.push_back(run.wait_s > 0
                      ? fmt::format("kept {} waiting for {} in all", quantity_text(run.waited, "VM"),
                                    pause_text(from_seconds(run.wait_s)))
                      : "kept no VM waiting");
  if (run.rejected > 0)
    tolls.push_back("rejected " + quantity_text(run.rejected, "VM") + " that found no host in time");
  if (run.batch && run.batch->missed_deadlines > 0)
    tolls.push_back("missed " + quantity_text(run.batch->missed_deadlines, "deadline"));
  if (run.web && run.web->very_slow_hours > 0) {
    tolls.push_back(fmt::format("left web VMs very slow for {} of their time",
                                difference_text(run.web->very_slow_hours / run.web->vm_hours)));
  }
  if (run.failures && run.failures->crashed_vms > 0)
    tolls.push_back("had " + quantity_text(run.failures->crashed_vms, "VM") + " crash on failed hosts");
  if (run.failures && run.failures->lost_work_hours > 0) {
    const Millis lost = std::llround(run.failures->lost_work_hours * kHour);
    tolls.push_back("lost " + pause_text(lost) + " of work");
  }
  return " It " + list_text(tolls) + '.';
}

// The gentlest of the other runs that saved energy, if it overloaded less.
std::string gentler_text(Runs runs, Run least, const RunResult* reference) {
  if (reference != nullptr)
    std::erase_if(runs, [&](const RunResult* run) { return energy_of(run) >= energy_of(reference); });
  const auto gentlest = std::ranges::min_element(
      runs, {}, [](const RunResult* run) { return std::pair(overload_of(run), energy_of(run)); });
  if (gentlest == runs.end() || overload_text(**gentlest) == overload_text(least) ||
      overload_of(*gentlest) > overload_of(&least))
    return "";
  return fmt::format(" {} had less overload ({}), for {}.", run_label(**gentlest), overload_text(**gentlest),
                     kwh_text(**gentlest));
}

std::string cheaper_text(Runs runs, Run least) {
  std::erase_if(runs, [](const RunResult* run) { return !run->money; });
  const auto cheapest = std::ranges::min_element(runs, {}, cost_of);
  if (cheapest == runs.end() || cost_of(*cheapest) >= cost_of(&least) ||
      same_amount(cost_of(*cheapest), cost_of(&least)))
    return "";
  return fmt::format(" With fixed costs and penalties, {} cost the least: {}.", run_label(**cheapest),
                     number_text(cost_of(*cheapest), 2));
}

}  // namespace

const RunResult* reference_run(const Comparison& comparison) {
  if (const RunResult* actual = find_actual(comparison)) return actual;
  const auto found = std::ranges::find_if(comparison.runs, [&comparison](Run run) {
    return is_comparable(run) && left_every_host_on(run, comparison.trace);
  });
  return found == comparison.runs.end() ? nullptr : &*found;
}

std::optional<double> total_cost(Run run) {
  return run.money ? std::optional(run.money->total()) : std::nullopt;
}

std::optional<double> saving(std::optional<double> figure, std::optional<double> reference) {
  return figure && reference ? share_of(*reference - *figure, *reference) : std::nullopt;
}

std::vector<std::string> energy_caveats(const Comparison& comparison) {
  std::vector<std::string> sentences;
  if (const RunResult* reference = reference_run(comparison); reference == nullptr) {
    sentences.emplace_back("No run both left every host on and placed every VM, so no saving is shown.");
  } else if (is_actual(*reference)) {
    sentences.emplace_back("Savings are against what the fleet really used, by the same power curves.");
  } else if (comparison.runs.size() > 1) {
    sentences.push_back(
        fmt::format("Savings are against {}, which left every host on.", run_label(*reference)));
  }
  if (comparison.trace.watts_estimated)
    sentences.emplace_back(
        "Energy, cost and savings are estimated: not every host's power curve was measured.");
  sentences.push_back(fmt::format(
      "Cost is energy at {:g} per kWh{}.", comparison.price_per_kwh,
      has_costs_beside_energy(comparison) ? ", plus hosts' fixed costs and service penalties" : ""));
  return sentences;
}

std::string energy_conclusion(const Comparison& comparison) {
  Runs comparable;
  for (Run run : comparison.runs) {
    if (is_comparable(run) && !is_actual(run)) comparable.push_back(&run);
  }
  Run least = **std::ranges::min_element(comparable, {}, energy_of);
  const RunResult* reference = reference_run(comparison);
  const RunResult* rival = reference == &least ? nullptr : reference;
  return lead_text(comparison, comparable, least) +
         (comparison.trace.watts_estimated ? " an estimated " : " ") + kwh_text(least) +
         saving_text(least, rival) + cost_text(least, rival) + '.' + toll_text(least, rival) +
         breach_toll(comparison, least) + gentler_text(comparable, least, reference) +
         cheaper_text(comparable, least);
}

}  // namespace berth
