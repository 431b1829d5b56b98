#include "app/compare_policies.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/error.h"
#include "base/parallel.h"
#include "formats/trace/event_log.h"
#include "simulate/actual_run.h"
#include "simulate/metrics/lower_bound.h"
#include "simulate/metrics/trace_summary.h"
#include "simulate/replay.h"
#include "simulate/trace_rules.h"

namespace berth {
namespace {

std::optional<std::string> overfull_warning(const Trace& trace) {
  IdVector<HostId, Resources> held(trace.hosts.size());
  for (const TraceVm& vm : trace.vms) {
    if (vm.host) held[vm.host] += vm.spec.size;
  }
  std::vector<HostId> overfull;
  for (const HostId host : trace.hosts.ids()) {
    if (!trace.hosts[host].allocatable().covers(held[host])) overfull.push_back(host);
  }
  if (overfull.empty()) return std::nullopt;
  return fmt::format(
      "the VMs already running overfill {}, such as {}. They stay, and such a host takes no more until it "
      "has "
      "room; if the fleet overcommits, set cpu_overcommit or memory_overcommit in hosts.csv",
      count_text(overfull.size(), "host"), trace.hosts[overfull.front()].name);
}

std::optional<std::string> breach_warning(const Trace& trace) {
  const std::vector<std::string> breaches = starting_breaches(trace);
  if (breaches.empty()) return std::nullopt;
  return fmt::format("the VMs already running break {}{}. No policy sets out to mend that", breaches.front(),
                     breaches.size() > 1 ? fmt::format(", and {} more", breaches.size() - 1) : "");
}

// Breaking a rule can free a host, which is no saving.
void mark_breaches_beyond_actual(std::vector<RunResult>& runs) {
  constexpr double kRounding = 1e-9;
  const double allowed = runs.back().breach_vm_hours.value_or(0) * (1 + kRounding);
  for (RunResult& run : runs) run.breaches_more = run.breach_vm_hours > allowed;
}

// Learning takes most of a replay's time.
double effort(const PolicyInfo& policy) { return policy.predicts == Predicts::kNothing ? 1 : 10; }

// One fraction for all the runs.
class JointProgress {
 public:
  explicit JointProgress(const ComparisonRequest& request)
      : request_(request), done_(request.policies.size()) {}

  void update(std::size_t run, double fraction) {
    done_[run] = fraction;
    double done = 0;
    double total = 0;
    for (std::size_t index = 0; index < done_.size(); ++index) {
      done += done_[index] * effort(*request_.policies[index]);
      total += effort(*request_.policies[index]);
    }
    if (request_.on_progress) request_.on_progress(done / total);
  }

 private:
  const ComparisonRequest& request_;
  std::vector<std::atomic<double>> done_;
};

EventSink log_to(EventLogWriter& log, const Schedule& schedule) {
  return [&log, &schedule](const Event& event) {
    log.write(event.time, event.type, event.vm ? schedule.vm(event.vm).spec.name : std::string_view(),
              event.host ? schedule.trace().hosts[event.host].name : std::string_view());
  };
}

VisitSink log_visits_to(EventLogWriter& log, const Trace& trace) {
  return [&log, &trace](Millis time, std::string_view event, HostId host) {
    log.write(time, event, {}, trace.hosts[host].name);
  };
}

}  // namespace

std::vector<const PolicyInfo*> usual_policies(const Trace& trace) {
  std::vector<const PolicyInfo*> usual;
  for (const PolicyInfo& policy : policies()) {
    // A campaign brings in every paper's policy.
    const bool joins =
        trace.campaign && (policy.name == "dvla" || policy.name == "acela" || policy.name == "berth");
    if (joins || (has_load(trace) ? policy.main_with_load : policy.main)) usual.push_back(&policy);
  }
  return usual;
}

std::vector<std::string> comparison_warnings(const Trace& trace, const ComparisonRequest& request) {
  std::vector<std::string> warnings;
  if (auto warning = overfull_warning(trace)) warnings.push_back(std::move(*warning));
  if (auto warning = breach_warning(trace)) warnings.push_back(std::move(*warning));

  const Millis long_lived = request.settings.lifetimes.classes.long_lived_ms();
  const auto uses_classes = [](const PolicyInfo* policy) { return policy->uses_configured_classes(); };
  if (trace.finish - trace.begin <= long_lived && std::ranges::any_of(request.policies, uses_classes)) {
    warnings.push_back(fmt::format(
        "the trace spans {}, so no VM can prove long-lived (over {}); consider shorter --class-edges",
        duration_text(trace.finish - trace.begin), duration_text(long_lived)));
  }
  return warnings;
}

Comparison compare_policies(const Trace& trace, const ComparisonRequest& request) {
  ensure(!request.event_log || request.policies.size() == 1, "an event log has one policy");
  const Schedule schedule(trace);
  std::optional<EventLogWriter> log;
  if (request.event_log) log.emplace(*request.event_log);

  Comparison comparison{
      .seed = request.settings.seed,
      .price_per_kwh = request.settings.policy.prices.per_kwh,
      .runs = std::vector<RunResult>(request.policies.size() + (has_record(trace) ? 1 : 0))};
  // Slow runs go first, so that none is left running alone at the end.
  std::vector<std::size_t> order(request.policies.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t run) { return request.policies[run]->predicts; });

  ReplaySettings settings = request.settings;
  settings.policy.pack.tuning.threads = request.threads;
  JointProgress progress(request);
  parallel_for(order.size() + 1, request.threads, [&](std::size_t task) {
    if (task == order.size()) {
      comparison.trace = summarise(schedule, request.settings.lifetimes.classes);
      comparison.lower_bound = lower_bound_on_hosts(schedule, request.settings.metrics.intervals);
      if (has_record(trace)) comparison.runs.back() = actual_run(schedule, request.settings);
      return;
    }
    const std::size_t run = order[task];
    comparison.runs[run] =
        replay(schedule, *request.policies[run], settings,
               {.on_event = log ? log_to(*log, schedule) : EventSink(),
                .on_progress = [&progress, run](double fraction) { progress.update(run, fraction); },
                .on_visit = log ? log_visits_to(*log, trace) : VisitSink()});
  });
  if (log) log->commit();
  if (has_record(trace)) mark_breaches_beyond_actual(comparison.runs);
  comparison.trace.name = request.trace_name;
  return comparison;
}

}  // namespace berth
