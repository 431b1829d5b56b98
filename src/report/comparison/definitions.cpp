#include "report/comparison/definitions.h"

#include <algorithm>

#include "report/comparison/actual.h"
#include "report/comparison/topics.h"
#include "report/comparison/wording.h"

namespace berth {
namespace {

using Terms = std::vector<Definition>;

Terms energy_terms(bool has_record) {
  return {
      {"Energy",
       "What the hosts drew, by their power curves at their load. A booting host draws idle power."},
      {"Saved", std::string("The share of energy or cost done without, against ") +
                    (has_record ? "the actual row" : "the run that left every host on") +
                    ". Negative is worse."},
      {"Hosts on",
       "Those that draw power, on average. Power-ons count the times that a host was woken or repaired."}};
}

Terms packing_terms(const std::string& baseline) {
  return {
      {"Host in use",
       "One that holds or is receiving a VM. Host-hours add up the time that hosts are in use."},
      {"Lower bound",
       "No policy could run every VM, for as long as the trace did, with fewer hosts. It may be out of "
       "every policy's reach, and a run in which VMs wait or crash may dip below it."},
      {"Against " + baseline, "The change in host-hours from the " + baseline + " row. Negative is better."},
      {"Packing density", "The cpu-hours allocated to VMs, over the cpu-hours of the hosts in use."}};
}

Terms load_terms() {
  return {
      {"Mean load", "The demand for CPU, over the cpus of the hosts that are on."},
      {"Alerts",
       "Episodes, and their host-hours, judged alike for every policy. A hot host is above the upper load "
       "threshold, an idle one is on and below the lower, and a failing one has warned of a failure."},
      {"Time migrating and paused",
       "Summed over migrations: how long they took, and for how long they stopped their VMs."},
      {"Total wait", "The time from requests to their answers, summed over VMs."}};
}

Terms service_terms() {
  return {{"Batch delay", "How much later than in the trace the batch VMs ended, or were due to, in all."},
          {"Web slow, very slow and down",
           "The shares of web VMs' time on a host with 60% to 80% of its cpus in use; with more; and waiting "
           "for a host, being created or paused."}};
}

Terms failure_terms() {
  return {{"Outage", "The time from a crash until the VM worked again, summed over VMs."},
          {"Lost work",
           "What crashed batch and stateful VMs had done since their last checkpoint, or their start."}};
}

Terms upgrade_terms() {
  return {
      {"Visit",
       "A host's turn in a window: it is closed, drained, upgraded, rebooted and reopened. One without moves "
       "found its host asleep or empty, or let its VMs end."},
      {"Completed and cancelled",
       "Of the upgrades in visits that began, those that fitted the window with their reboot and checks, and "
       "the others."},
      {"Overruns", "Visits that outlasted their window. The host is then in repair for a day."}};
}

Terms lifetime_terms() {
  return {
      {"Long-lived density", "The cores of long-lived VMs, over the cores of the hosts that hold any."},
      {"Placement debt", "The hosts that would be freed if long-lived density rose to its target."},
      {"Stranded hosts", "Of the hosts with long-lived VMs, those where they hold under half of the cores."},
      {"Sensitivity",
       "The change in packing density per change in the fleet's allocated share, while demand falls."},
      {"Risk aggregation", "The share of a tenant's VMs that sit on one host beyond a threshold."}};
}

Terms prediction_terms() {
  return {
      {"Initial and remaining", "A lifetime is predicted once from the request, and again as the VM ages."},
      {"Accuracy, recall and precision",
       "The share of predictions that named the right lifetime class; of long-lived VMs that were predicted "
       "so; and of VMs predicted long-lived that were."},
      {"Cache hits and fallbacks",
       "The shares of predictions answered from the cache, and without a classifier."}};
}

}  // namespace

std::vector<Definition> comparison_definitions(const Comparison& comparison) {
  Terms terms;
  const auto add_if = [&terms](bool used, const Terms& more) {
    if (used) terms.insert(terms.end(), more.begin(), more.end());
  };
  const auto any_run = [&comparison](const auto& has) { return std::ranges::any_of(comparison.runs, has); };
  const bool has_record = find_actual(comparison) != nullptr;
  add_if(has_record,
         {{"Actual", "What the fleet really did, by the trace's record, measured as the policies are."}});
  add_if(has_power(comparison), energy_terms(has_record));
  add_if(has_packing(comparison), packing_terms(baseline_name(comparison)));
  add_if(any_run([](const RunResult& run) { return run.overload_share.has_value(); }),
         {{"Overload", "The share of host-hours in which demand exceeded the host's cpus."}});
  add_if(any_run([](const RunResult& run) { return run.out_of_memory_share.has_value(); }),
         {{"Out of memory",
           "The share of host-hours in which VMs used more memory than the host had. The heat map shows it "
           "as overload."}});
  add_if(any_run([](const RunResult& run) { return run.breach_vm_hours.has_value(); }),
         {{"VM-hours in breach",
           "The VMs that would have to move for each hard rule and tag to hold, summed over time. A together "
           "group does not count while one of its VMs is migrating."}});
  add_if(has_load(comparison), load_terms());
  add_if(any_run([](const RunResult& run) { return run.batch || run.web; }), service_terms());
  add_if(any_run([](const RunResult& run) { return run.failures.has_value(); }), failure_terms());
  add_if(any_run([](const RunResult& run) { return run.upgrades.has_value(); }), upgrade_terms());
  add_if(has_lifetimes(comparison), lifetime_terms());
  add_if(has_predictions(comparison), prediction_terms());
  terms.push_back(
      {"A dash", "The trace cannot support the figure, or it does not apply. It never means zero."});
  return terms;
}

}  // namespace berth
