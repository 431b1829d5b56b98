// Whether each query works, and covers the cluster.
#include <fmt/core.h>

#include <algorithm>

#include "base/few_of.h"
#include "platforms/prometheus/prometheus.h"

namespace berth {
namespace {

using Verdict = Diagnosis::Verdict;

struct QueryCheck {
  std::string_view key;
  const std::string& query;
  const PromSubjects& subjects;
  const std::vector<std::string>& expected;  // The ids that should have a value.
  std::string_view noun;                     // "vm" or "host", as in the label's key.
  double most = 0;                           // Above this, the query has the wrong unit.
};

Diagnosis judge(const QueryCheck& check, const PromResult& result) {
  if (!result.warnings.empty())
    return {.verdict = Verdict::kWarning, .finding = result.warnings.front(), .remedy = "Correct the query"};
  const auto values = check.subjects.gather(result, std::numeric_limits<double>::max());
  std::vector<std::string> missing;
  for (const std::string& id : check.expected) {
    const auto found = values.find(id);
    if (found == values.end()) {
      missing.push_back(id);
    } else if (found->second.back().value > check.most) {
      return {.verdict = Verdict::kWarning,
              .finding = fmt::format("it gives {:g} for {}, which is more than it can have",
                                     found->second.back().value, id),
              .remedy = "Check the query's unit"};
    }
  }
  if (missing.empty()) return {.finding = fmt::format("it works, and gives {} series", result.series.size())};
  return {.verdict = Verdict::kWarning,
          .finding = fmt::format("it has no recent value for {} of {}: {}", missing.size(),
                                 check.expected.size(), few_of(missing)),
          .remedy = result.series.empty()
                        ? "Check that the exporter is being scraped, and the query and filter"
                        : fmt::format("Check the exporters, and that {}_label names them", check.noun)};
}

}  // namespace

std::vector<Diagnosis> Prometheus::diagnose(const Snapshot& snapshot, Millis now) {
  try {
    client_.instant("1", now);
  } catch (const RemoteError& error) {
    return {{Verdict::kBad, "prometheus", error.what(), "Check the url and the credential in [prometheus]"}};
  }
  std::vector<std::string> running;
  for (const SnapshotVm& vm : snapshot.vms) {
    if (vm.spec.state == VmState::kRunning) running.push_back(vm.spec.name);
  }
  std::vector<std::string> up;
  double most_cpus = 0;
  for (const SnapshotHost& host : snapshot.hosts) {
    if (is_up(host.state)) up.push_back(host.spec.name);
    most_cpus = std::max(most_cpus, to_cpus(host.spec.size.cpus));
  }
  const std::vector<std::string> none;
  const PromSubjects vms = PromSubjects::vms(snapshot, queries_.vm_label);
  const PromSubjects hosts = PromSubjects::hosts(snapshot, queries_.host_label);
  constexpr double kAny = std::numeric_limits<double>::max();

  std::vector<Diagnosis> found{{.subject = "prometheus", .finding = client_.url() + " answers"}};
  for (const QueryCheck& check :
       {QueryCheck{"cpu_query", queries_.cpu, vms, running, "vm", most_cpus},
        QueryCheck{"memory_query", queries_.memory, vms, running, "vm", kAny},
        QueryCheck{"host_watts_query", queries_.host_watts, hosts, up, "host", limits::kWatts},
        QueryCheck{"host_load_query", queries_.host_load, hosts, up, "host", kMostLoad},
        QueryCheck{"host_fault_query", queries_.host_fault, hosts, none, "host", kAny}}) {
    if (check.query.empty()) continue;
    try {
      found.push_back(
          judge(check, client_.instant(queries_.expand(check.query, queries_.shortest_step_ms), now)));
    } catch (const RemoteError& error) {
      found.push_back({.verdict = Verdict::kBad, .finding = error.what(), .remedy = "Check the query"});
    }
    found.back().subject = fmt::format("prometheus {}", check.key);
  }
  return found;
}

}  // namespace berth
