#include "report/comparison/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/comparison/actual.h"
#include "report/comparison/energy.h"
#include "report/comparison/topics.h"
#include "report/comparison/upgrades.h"
#include "report/figures.h"
#include "report/text.h"

namespace berth {
namespace {

bool is_contender(const RunResult& run) { return is_comparable(run) && !is_actual(run); }

bool any_breaches_more(const Comparison& comparison) {
  return std::ranges::any_of(comparison.runs, &RunResult::breaches_more);
}

std::string against_baseline(const Comparison& comparison, const RunResult& best) {
  const std::optional<double> change = change_from_baseline(comparison, best.host_hours);
  const bool has_record = find_actual(comparison) != nullptr;
  if (!change) return "";
  if (same_amount(1 + *change, 1)) return has_record ? "as many as the fleet really used" : "";
  return fmt::format("{} {} than {}", difference_text(*change), *change < 0 ? "fewer" : "more",
                     has_record ? "the fleet really used" : baseline_name(comparison));
}

std::string against_lower_bound(const LowerBound& bound, const RunResult& best) {
  if (bound.host_hours <= 0) return "";
  if (same_amount(best.host_hours, bound.host_hours)) return "level with the lower bound";
  const double excess = best.host_hours / bound.host_hours - 1;
  return fmt::format("{} {} the lower bound", difference_text(excess), excess > 0 ? "above" : "below");
}

std::string winners_text(const Comparison& comparison, const std::vector<const RunResult*>& best) {
  const std::string first = run_label(*best.front());
  if (policy_count(comparison) == 1) return first + " needed";
  if (best.size() == policy_count(comparison)) return "Every policy needed";
  if (std::ranges::count_if(comparison.runs, is_contender) == 1) {
    return "Only " + first + ' ' + qualification(comparison) + ", and it needed";
  }
  const std::string among =
      any_breaches_more(comparison) ? " of those that " + qualification(comparison) : "";
  if (best.size() == 1) return first + " needed the fewest hosts" + among + ':';

  std::vector<std::string> labels(best.size());
  std::ranges::transform(best, labels.begin(), [](const RunResult* run) { return run_label(*run); });
  return list_text(labels) + " tied for the fewest hosts" + among + ':';
}

std::string all_rejected_text(const Comparison& comparison) {
  const RunResult& least = *std::ranges::min_element(
      comparison.runs, {}, [](const RunResult& run) { return std::pair(is_actual(run), run.rejected); });
  const std::string count = quantity_text(least.rejected, "VM");
  if (policy_count(comparison) == 1) {
    return fmt::format("{} rejected {}, so its figures cover only part of the demand.", run_label(least),
                       count);
  }
  return fmt::format("Every policy rejected at least {}, so none can be called the best.", count);
}

std::string no_contender_text(const Comparison& comparison) {
  const auto placed_all = [](const RunResult& run) { return served_all(run) && !is_actual(run); };
  const auto placed = static_cast<std::size_t>(std::ranges::count_if(comparison.runs, placed_all));
  if (placed == 0) return all_rejected_text(comparison);
  if (policy_count(comparison) == 1) {
    const RunResult& run = comparison.runs.front();
    return run_label(run) +
           " broke hard rules for longer than the fleet really did, so no saving is claimed." +
           breach_toll(comparison, run);
  }
  return fmt::format(
      "Every policy {}broke hard rules for longer than the fleet really did, so none can be called the best.",
      placed < policy_count(comparison) ? "rejected VMs or " : "");
}

void add_breach_caveats(const Comparison& comparison, std::vector<std::string>& sentences) {
  if (any_breaches_more(comparison)) {
    sentences.emplace_back(
        "! Broke hard rules for more VM-hours than the fleet really did: not comparable with other rows.");
  }
  if (comparison.trace.starts_in_breach)
    sentences.emplace_back(
        "The trace starts in breach of a hard rule or tag, which no policy sets out to mend.");
}

void add_budget_caveats(const Comparison& comparison, std::vector<std::string>& sentences) {
  std::map<std::optional<double>, std::vector<std::string>> policies_by_budget;
  for (const RunResult& run : comparison.runs) {
    if (run.move_budget != 0) policies_by_budget[run.move_budget].push_back(run.policy);
  }
  for (const auto& [budget, policies] : policies_by_budget) {
    const bool all = policies.size() > 1 && policies.size() == policy_count(comparison);
    const std::string allowance =
        budget ? fmt::format("a budget to migrate {:g}% of running VMs a day", *budget * 100)
               : "no cap on migrations";
    sentences.push_back(fmt::format("{} had {}.", all ? "Each policy" : list_text(policies), allowance));
  }
  // Where energy is compared, a run that moves nothing is the point of reference and not a rival.
  const auto still = [](const RunResult& run) { return run.move_budget == 0 && !is_actual(run); };
  if (!has_power(comparison) && !policies_by_budget.empty() && std::ranges::any_of(comparison.runs, still)) {
    sentences.emplace_back(
        "Migrations alone can explain a lead. For a like-for-like comparison, give every policy one "
        "--move-budget.");
  }
}

std::string verdict(const Comparison& comparison) {
  if (comparison.runs.empty()) return "No policy was replayed.";
  const std::vector<const RunResult*> best = best_runs(comparison);
  if (best.empty()) return no_contender_text(comparison);
  if (has_power(comparison)) return energy_conclusion(comparison);
  const RunResult& run = *best.front();
  if (run.host_hours <= 0) return "No VM ran for any time, so there is nothing to compare.";

  std::string text = winners_text(comparison, best);
  const bool hosts_named = text.ends_with(':');
  text += fmt::format(" {}{} on average", number_text(run.mean_hosts, 1), hosts_named ? "" : " hosts");
  std::vector<std::string> margins{against_baseline(comparison, run),
                                   against_lower_bound(comparison.lower_bound, run)};
  std::erase(margins, "");
  if (!margins.empty()) text += ", " + list_text(margins);
  if (best.size() == 1 && run.migrations > 0) text += ", with " + quantity_text(run.migrations, "migration");
  return text + '.' + (best.size() == 1 ? breach_toll(comparison, run) : "");
}

}  // namespace

std::string baseline_name(const Comparison& comparison) {
  const RunResult* actual = find_actual(comparison);
  return actual == nullptr ? "best-fit" : actual->policy;
}

std::string qualification(const Comparison& comparison) {
  if (!any_breaches_more(comparison)) return "placed every VM";
  return std::string(std::ranges::all_of(comparison.runs, served_all) ? "" : "placed every VM and ") +
         "kept the rules as well as the fleet did";
}

std::string breach_text(const RunResult& run) {
  const std::string text = number_text(run.breach_vm_hours, 1);
  return run.breach_vm_hours > 0 && reads_as_zero(text) ? "<0.1" : text;
}

std::string breach_toll(const Comparison& comparison, const RunResult& run) {
  if (run.breach_vm_hours.value_or(0) <= 0) return "";
  const RunResult* actual = find_actual(comparison);
  return fmt::format(" It was in breach for {} VM-hours{}.", breach_text(run),
                     actual == nullptr ? "" : " (actual: " + breach_text(*actual) + ')');
}

bool same_amount(double left, double right) { return std::abs(left - right) <= 1e-9 * std::max(left, right); }

std::string difference_text(double share) {
  const double size = std::abs(share);
  if (size < 0.0001) return "under 0.01%";
  return percent_text(size, size < 0.01 ? 2 : 1);
}

std::vector<const RunResult*> best_runs(const Comparison& comparison) {
  std::vector<const RunResult*> best;
  for (const RunResult& run : comparison.runs) {
    if (!is_contender(run)) continue;
    if (best.empty() || same_amount(run.host_hours, best.front()->host_hours)) {
      best.push_back(&run);
    } else if (run.host_hours < best.front()->host_hours) {
      best = {&run};
    }
  }
  return best;
}

std::optional<double> change_from_baseline(const Comparison& comparison, double host_hours) {
  const auto baseline = std::ranges::find(comparison.runs, baseline_name(comparison), &RunResult::policy);
  if (baseline == comparison.runs.end() || !is_comparable(*baseline) || baseline->host_hours <= 0) {
    return std::nullopt;
  }
  return host_hours / baseline->host_hours - 1;
}

std::string run_label(const RunResult& run) { return run.policy + (is_oracle(run) ? " (oracle)" : ""); }

std::string marked_label(const RunResult& run) {
  return run_label(run) + (served_all(run) ? "" : " *") + (run.breaches_more ? " !" : "");
}

std::string moment_text(const TraceSummary& trace, Millis time) {
  return trace.dated ? date_text(time) : duration_text(time - trace.begin);
}

std::string trace_description(const TraceSummary& trace) {
  std::string text = quantity_text(trace.hosts, "host") + " and " + quantity_text(trace.vms, "VM");
  if (trace.standing_vms > 0) text += fmt::format(" ({} already running)", whole_text(trace.standing_vms));
  text += " over " + duration_text(trace.finish - trace.begin);
  if (trace.dated)
    text += fmt::format(", from {} to {} UTC", date_text(trace.begin), date_text(trace.finish));
  return text + '.';
}

std::string provenance(const Comparison& comparison) {
  return fmt::format("All figures{} are simulated, with seed {}{}{}.",
                     find_actual(comparison) == nullptr ? "" : " of policies", comparison.seed,
                     comparison.trace.synthetic ? ", and the trace is synthetic" : "",
                     comparison.trace.survivors_only ? ", and the trace has survivors only" : "");
}

std::vector<std::string> caveats(const Comparison& comparison) {
  std::vector<std::string> sentences;
  if (has_power(comparison)) sentences = energy_caveats(comparison);
  if (!std::ranges::all_of(comparison.runs, served_all)) {
    sentences.emplace_back("* Rejected VMs, and so served less demand: not comparable with other rows.");
  }
  add_breach_caveats(comparison, sentences);
  if (std::ranges::any_of(comparison.runs, is_oracle)) {
    sentences.emplace_back("Oracle runs were told each VM's true lifetime, which no real scheduler knows.");
  }
  add_budget_caveats(comparison, sentences);
  for (std::string& sentence : upgrade_caveats(comparison)) sentences.push_back(std::move(sentence));
  for (const RunResult& run : comparison.runs) {
    if (run.record) sentences.push_back(record_caveat(*run.record));
  }
  sentences.insert(sentences.end(), comparison.trace.caveats.begin(), comparison.trace.caveats.end());
  return sentences;
}

std::string conclusion(const Comparison& comparison) {
  return verdict(comparison) + upgrade_conclusion(comparison) + headline_warnings(comparison);
}

}  // namespace berth
