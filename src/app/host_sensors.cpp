#include "app/host_sensors.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "io/clock.h"
#include "store/power_readings.h"

namespace berth {
namespace {

using Look = Inventory::Look;

// The hosts that their platform cannot reach, and that run nothing as far as it knows.
std::set<std::string> possibly_off(const Snapshot& snapshot) {
  std::set<std::string> hosts;
  for (const SnapshotHost& host : snapshot.hosts) {
    if (host.state == HostState::kFailed) hosts.insert(host.spec.name);
  }
  for (const SnapshotVm& vm : snapshot.vms) {
    if (vm.spec.active()) hosts.erase(snapshot.hosts[vm.host].spec.name);
  }
  return hosts;
}

// Absent where the use of any running VM is unknown.
IdVector<HostId, std::optional<double>> host_loads(const Snapshot& snapshot) {
  IdVector<HostId, std::optional<double>> loads(snapshot.hosts.size(), 0.0);
  for (const SnapshotVm& vm : snapshot.vms) {
    std::optional<double>& load = loads[vm.host];
    if (!load || vm.spec.state != VmState::kRunning) continue;
    const std::optional<double> share =
        vm.cpu_used ? share_of(*vm.cpu_used, snapshot.hosts[vm.host].spec.size.cpus) : std::nullopt;
    load = share ? std::optional(*load + *share) : std::nullopt;
  }
  return loads;
}

void add_fault(std::optional<std::string>& faults, const std::string& fault) {
  const std::string earlier = faults.value_or("");
  faults = earlier + (earlier.empty() || fault.empty() ? "" : "; ") + fault;
}

}  // namespace

HostSensors::HostSensors(const Config& config) {
  if (const auto table = config.table("power")) power_ = std::make_shared<BmcPower>(*table, config.place);
  const auto table = config.table("prometheus");
  const auto is_set = [&table](std::string_view key) { return table->find(key).has_value(); };
  // Without queries of its own, the table is there for the services.
  if (table && (!config.table("services") || std::ranges::any_of(PromQueries::keys(), is_set)))
    prometheus_ = std::make_shared<Prometheus>(*table, config.place);
}

void HostSensors::equip(Cluster& cluster) const {
  if (power_) cluster.power = power_;
  if (prometheus_ && prometheus_->has_vm_load()) cluster.load_history = prometheus_;
}

void HostSensors::complete(Snapshot& snapshot, Look look, Database& records,
                           std::vector<std::string>& warnings) {
  const Answers answers = power_ ? ask_controllers(snapshot, look, warnings) : Answers();
  const std::set<std::string> idle = possibly_off(snapshot);
  std::vector<HostPower> findings;
  for (SnapshotHost& host : snapshot.hosts) {
    const std::string& name = host.spec.name;
    const BmcPower::Answer answer = answers.contains(name) ? answers.at(name) : BmcPower::Answer();
    if (answer.on == false && idle.contains(name)) host.state = HostState::kOff;
    if (look == Look::kQuick) continue;
    if (answer.on == false && is_up(host.state))
      warnings.push_back(
          fmt::format("{} is up, but its BMC says that it is off; is that the right BMC?", name));
    HostPower& found = findings.emplace_back(HostPower{.host = name,
                                                       .state = host.state,
                                                       .method = power_ ? power_->method(name) : "",
                                                       .managed = power_ && power_->manages(name),
                                                       .on = answer.on});
    if (!host.degraded.empty()) found.faults = host.degraded;
    if (!answer.reading) continue;
    found.watts = answer.reading->watts;
    add_fault(found.faults, answer.reading->degraded);
  }
  if (look == Look::kQuick) return;
  findings_ = std::move(findings);
  fit_curves(snapshot, prometheus_ ? ask_prometheus(snapshot, warnings) : Samples(), records, warnings);
  for (const HostId host : snapshot.hosts.ids())
    snapshot.hosts[host].degraded = findings_[host.index()].faults.value_or("");
}

HostSensors::Answers HostSensors::ask_controllers(const Snapshot& snapshot, Look look,
                                                  std::vector<std::string>& warnings) {
  // Quick looks come before every action, and must not each wait for a dead controller.
  constexpr Millis kRetryAfter = kMinute;
  constexpr std::size_t kMostWarnings = 5;
  std::vector<std::string> hosts;
  for (const std::string& host : possibly_off(snapshot)) {
    if (!failed_at_.contains(host) || wall_clock() - failed_at_[host] > kRetryAfter) hosts.push_back(host);
  }
  if (look == Look::kThorough) {
    for (const SnapshotHost& host : snapshot.hosts) hosts.push_back(host.spec.name);
  }
  Answers answers = power_->survey(hosts, look);
  std::size_t failures = 0;
  for (const auto& [host, answer] : answers) {
    if (answer.on.has_value()) {
      failed_at_.erase(host);
    } else {
      failed_at_[host] = wall_clock();
    }
    if (!answer.failure.empty() && ++failures <= kMostWarnings)
      warnings.push_back(fmt::format("the BMC of {} could not be read: {}", host, answer.failure));
  }
  if (failures > kMostWarnings) {
    warnings.push_back(fmt::format("{} could not be read either; berth doctor lists them",
                                   count_text(failures - kMostWarnings, "more BMC")));
  }
  return answers;
}

HostSensors::Samples HostSensors::ask_prometheus(const Snapshot& snapshot,
                                                 std::vector<std::string>& warnings) {
  const Millis now = wall_clock();
  bool reachable = true;
  // One bad query spoils no other, but a dead server is waited for only once.
  const auto attempt = [&](std::string_view subject, const auto& ask) {
    try {
      if (reachable) ask();
    } catch (const RemoteError& error) {
      reachable =
          error.kind() != RemoteError::Kind::kUnreachable && error.kind() != RemoteError::Kind::kDenied;
      warnings.push_back(fmt::format("Prometheus did not give {}: {}", subject, error.what()));
    }
  };
  attempt("hosts' faults", [&] {
    const std::map<std::string, std::string> faults = prometheus_->faults(snapshot, now);
    for (HostPower& found : findings_) {
      if (faults.contains(found.host)) add_fault(found.faults, faults.at(found.host));
    }
  });
  attempt("hosts' watts", [&] {
    const std::map<std::string, double> watts = prometheus_->recent_watts(snapshot, now);
    for (HostPower& found : findings_) {
      if (!found.watts && watts.contains(found.host)) found.watts = watts.at(found.host);
    }
  });
  Samples history;
  attempt("the history of hosts' watts", [&] { history = prometheus_->power_history(snapshot, now); });
  return history;
}

void HostSensors::fit_curves(Snapshot& snapshot, Samples history, Database& records,
                             std::vector<std::string>& warnings) {
  constexpr double kUsualLoad = 0.3;
  const auto loads = host_loads(snapshot);
  std::map<std::string, PowerSample> fresh;
  std::map<std::string, double> at_unknown_load;
  for (const HostId host : snapshot.hosts.ids()) {
    const HostPower& found = findings_[host.index()];
    // What a host draws while off or booting is no point of its curve.
    if (!found.watts || !is_up(found.state) || found.on == false) continue;
    if (const std::optional<double> load = loads[host]) {
      fresh[found.host] = {.load = *load, .watts = *found.watts};
    } else {
      at_unknown_load[found.host] = *found.watts;
    }
  }
  Samples stored;
  try {
    save_power_readings(records, snapshot.cluster, fresh, wall_clock());
    stored = power_readings(records, snapshot.cluster, wall_clock());
  } catch (const InputError& error) {
    warnings.push_back(std::string("readings of watts are not being kept: ") + error.what());
  }
  for (const HostId host : snapshot.hosts.ids()) {
    HostSpec& spec = snapshot.hosts[host].spec;
    PowerCurve& curve = findings_[host.index()].curve;
    if (!spec.watts.empty()) {
      curve = {.watts = spec.watts, .source = PowerCurve::Source::kGiven};
      continue;
    }
    // The two are not mixed: Prometheus's load includes the host's own work, and the stored one does not.
    curve = fit_power_curve(history[spec.name], spec.size.cpus);
    if (curve.estimated()) {
      std::vector<PowerSample>& own = stored[spec.name];
      if (own.empty() && at_unknown_load.contains(spec.name))
        own.push_back({kUsualLoad, at_unknown_load[spec.name]});
      PowerCurve other = fit_power_curve(own, spec.size.cpus);
      if (!other.estimated() || other.readings > curve.readings) curve = std::move(other);
    }
    spec.watts = curve.watts;
    spec.watts_estimated = curve.estimated();
  }
}

std::vector<Diagnosis> HostSensors::diagnose(Inventory& platform) {
  if (!power_ && !prometheus_) return {};
  std::vector<Diagnosis> found;
  Snapshot snapshot;
  try {
    std::vector<std::string> ignored;
    snapshot = platform.snapshot(Look::kQuick, ignored);
  } catch (const RemoteError&) {
    found.push_back({.verdict = Diagnosis::Verdict::kWarning,
                     .subject = power_ ? "power" : "prometheus",
                     .finding = "it cannot be compared with the cluster, which does not answer",
                     .remedy = "Mend the connection to the platform first"});
  }
  if (power_)
    std::ranges::move(power_->diagnose(snapshot.hosts.empty() ? nullptr : &snapshot),
                      std::back_inserter(found));
  if (prometheus_)
    std::ranges::move(prometheus_->diagnose(snapshot, wall_clock()), std::back_inserter(found));
  return found;
}

}  // namespace berth
