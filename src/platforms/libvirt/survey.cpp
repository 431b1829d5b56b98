#include "platforms/libvirt/survey.h"

#include <algorithm>
#include <chrono>

#include "io/clock.h"

namespace berth::libvirt {
namespace {

using Clock = std::chrono::steady_clock;

// Between the two readings of CPU time. The longer one also covers measuring the dirty rate.
constexpr Millis kQuickSample = 250;
constexpr Millis kThoroughSample = 1500;
constexpr int kDirtyRateSeconds = 1;

struct Reading {
  Owned<virDomain> domain;
  Phase phase = Phase::kStopped;
  std::optional<std::int64_t> cpu_ns;
  std::optional<std::int64_t> resident_kib;  // Absent while a job keeps QEMU busy.
  std::optional<std::int64_t> dirty_mib_per_s;
  bool being_measured = false;
};

// The first of the two readings.
struct Baseline {
  Clock::time_point time;
  std::map<std::string, std::optional<std::int64_t>> cpu_ns;  // By UUID.
  Names at_leisure;                                           // Running, and free to be measured.
};

std::vector<Reading> take_readings(virConnect* connection, unsigned extra_groups) {
  constexpr unsigned kGroups = VIR_DOMAIN_STATS_STATE | VIR_DOMAIN_STATS_CPU_TOTAL | VIR_DOMAIN_STATS_BALLOON;
  virDomainStatsRecordPtr* records = nullptr;
  // Without NOWAIT this hangs for as long as any domain is migrating in.
  const int count = outlasting_an_exit([&] {
    return checked(virConnectGetAllDomainStats(connection, kGroups | extra_groups, &records,
                                               VIR_CONNECT_GET_ALL_DOMAINS_STATS_NOWAIT));
  });
  const Owned<virDomainStatsRecordPtr> owner(records);
  std::vector<Reading> readings;
  for (const virDomainStatsRecord* record : std::span(records, count)) {
    const auto figure = [record](const char* name) {
      return number_in(std::span(record->params, record->nparams), name);
    };
    const auto state = figure("state.state");
    if (!state) throw CallError(RemoteError::Kind::kBroken, "gave a domain no state");
    checked(virDomainRef(record->dom));
    readings.push_back({.domain = Owned<virDomain>(record->dom),
                        .phase = phase_of(*state, figure("state.reason").value_or(0)),
                        .cpu_ns = figure("cpu.time"),
                        .resident_kib = figure("balloon.rss"),
                        .dirty_mib_per_s = figure("dirtyrate.megabytes_per_second"),
                        .being_measured = figure("dirtyrate.calc_status") == VIR_DOMAIN_DIRTYRATE_MEASURING});
  }
  return readings;
}

Baseline take_baseline(virConnect* connection) {
  Baseline baseline;
  for (const Reading& reading : take_readings(connection, 0)) {
    const std::string uuid = uuid_of(reading.domain.get());
    baseline.cpu_ns[uuid] = reading.cpu_ns;
    if (reading.phase == Phase::kRunning && reading.resident_kib) baseline.at_leisure.insert(uuid);
  }
  baseline.time = Clock::now();
  return baseline;
}

// Returns those that are being measured.
Names start_measuring(virConnect* connection, const Names& uuids) {
  Names started;
  for (const std::string& uuid : uuids) {
    outlasting_an_exit([&] {
      const Owned<virDomain> domain = find_domain(connection, uuid);
      if (!domain || !is_running(domain.get()) || transfer_of(domain.get())) return;
      if (virDomainStartDirtyRateCalc(domain.get(), kDirtyRateSeconds, 0) == 0) started.insert(uuid);
    });
  }
  return started;
}

// A busy host takes longer over the dirty rates than it was asked to.
std::vector<Reading> take_final_readings(virConnect* connection, const Names& measured) {
  constexpr Millis kPause = 250;
  constexpr int kMostPauses = 8;
  for (int pauses = 0;; ++pauses) {
    std::vector<Reading> readings =
        take_readings(connection, measured.empty() ? 0 : VIR_DOMAIN_STATS_DIRTYRATE);
    const bool waits = std::ranges::any_of(readings, [&measured](const Reading& reading) {
      return reading.being_measured && measured.contains(uuid_of(reading.domain.get()));
    });
    if (!waits || pauses == kMostPauses) return readings;
    sleep_for(kPause);
  }
}

SeenDomain describe_domain(const Reading& reading) {
  virDomain* domain = reading.domain.get();
  SeenDomain seen{.domain = read_domain(taken(virDomainGetXMLDesc(domain, 0))),
                  .phase = reading.phase,
                  .has_snapshots = checked(virDomainSnapshotNum(domain, 0)) > 0};
  if (!is_active(reading.phase)) {
    seen.has_saved_memory = checked(virDomainHasManagedSaveImage(domain, 0)) == 1;
  } else if (reading.resident_kib.value_or(0) > 0) {
    seen.resident = reading.resident_kib.value_or(0) / kKibPerMib;
    seen.leaving = !is_in_transit(reading.phase) && transfer_of(domain);
  }
  return seen;
}

// It may have stopped or left since the reading.
std::optional<SeenDomain> describe_if_present(virConnect* connection, Reading& reading) {
  try {
    return describe_domain(reading);
  } catch (const CallError&) {
    reading.resident_kib.reset();  // So that QEMU is not asked again.
  }
  const std::string uuid = uuid_of(reading.domain.get());
  return outlasting_an_exit([&]() -> std::optional<SeenDomain> {
    reading.domain = find_domain(connection, uuid);
    if (!reading.domain) return std::nullopt;
    if (!is_running(reading.domain.get())) reading.phase = Phase::kStopped;
    return describe_domain(reading);
  });
}

void read_domains(virConnect* connection, const Baseline& baseline, const Names& measured, Survey& survey) {
  std::vector<Reading> readings = take_final_readings(connection, measured);
  const auto elapsed_ns = std::chrono::nanoseconds(Clock::now() - baseline.time).count();
  for (const auto& [uuid, cpu_ns] : baseline.cpu_ns) survey.departed.insert(uuid);
  for (Reading& reading : readings) {
    std::optional<SeenDomain> seen = describe_if_present(connection, reading);
    if (!seen) continue;
    const std::string& uuid = seen->domain.uuid;
    survey.departed.erase(uuid);
    const auto before = baseline.cpu_ns.find(uuid);
    const auto before_ns = before == baseline.cpu_ns.end() ? std::nullopt : before->second;
    if (is_active(seen->phase) && before_ns && reading.cpu_ns && *reading.cpu_ns >= *before_ns)
      seen->cpu_used = from_cpus(ratio(*reading.cpu_ns - *before_ns, elapsed_ns));
    if (measured.contains(uuid) && reading.dirty_mib_per_s)
      seen->dirty_mib_per_s = static_cast<double>(*reading.dirty_mib_per_s);
    survey.domains.push_back(std::move(*seen));
  }
}

// The kernel gives up its caches on demand.
std::optional<Mebibytes> read_memory_used(virConnect* connection) {
  int count = 0;
  if (virNodeGetMemoryStats(connection, VIR_NODE_MEMORY_STATS_ALL_CELLS, nullptr, &count, 0) < 0) return {};
  std::vector<virNodeMemoryStats> figures(count);
  if (virNodeGetMemoryStats(connection, VIR_NODE_MEMORY_STATS_ALL_CELLS, figures.data(), &count, 0) < 0)
    return {};
  std::map<std::string, std::int64_t> kib;
  for (const virNodeMemoryStats& figure : figures)
    kib[figure.field] = static_cast<std::int64_t>(figure.value);
  if (!kib.contains("total") || !kib.contains("free")) return {};
  return std::max<std::int64_t>(kib["total"] - kib["free"] - kib["buffers"] - kib["cached"], 0) / kKibPerMib;
}

// The drivers for storage, networks and interfaces are optional, and may be daemons of their own.
// A host that cannot list one kind offers none of it, which only keeps VMs away.
template <typename Object>
std::vector<Owned<Object>> list_if_able(int (*list)(virConnect*, Object***, unsigned), virConnect* connection,
                                        unsigned flags) {
  try {
    return list_all(list, connection, flags);
  } catch (const CallError&) {
    unsigned long version = 0;
    checked(virConnectGetLibVersion(connection, &version));  // Throws if the whole host is gone.
    return {};
  }
}

void read_networks(virConnect* connection, Survey& survey) {
  for (const auto& network :
       list_if_able(virConnectListAllNetworks, connection, VIR_CONNECT_LIST_NETWORKS_ACTIVE)) {
    survey.networks.insert(std::string("network:") + checked(virNetworkGetName(network.get())));
    const std::string bridge = read_network_bridge(taken(virNetworkGetXMLDesc(network.get(), 0)));
    if (!bridge.empty()) survey.networks.insert("bridge:" + bridge);
  }
  for (const auto& interface :
       list_if_able(virConnectListAllInterfaces, connection, VIR_CONNECT_LIST_INTERFACES_ACTIVE)) {
    const std::string name = checked(virInterfaceGetName(interface.get()));
    survey.networks.insert({"bridge:" + name, "interface:" + name});
  }
  for (const SeenDomain& seen : survey.domains) {
    if (is_active(seen.phase))
      survey.networks.insert(seen.domain.networks.begin(), seen.domain.networks.end());
  }
}

// Unlike libvirt's own comparison with the hypervisor's CPU, this works on a read-only connection.
void expand_cpu_models(virConnect* connection, Survey& survey) {
  Names models{survey.capabilities.cpu.model};
  for (const SeenDomain& seen : survey.domains) models.insert(seen.domain.cpu.model);
  models.erase("");
  for (const std::string& model : models) {
    const std::string xml = cpu_xml(survey.capabilities.arch, model);
    const char* text = xml.c_str();
    if (char* expanded =
            virConnectBaselineCPU(connection, &text, 1, VIR_CONNECT_BASELINE_CPU_EXPAND_FEATURES))
      survey.model_features[model] = read_cpu(taken(expanded)).features;
  }
}

void read_host(virConnect* connection, Survey& survey) {
  virNodeInfo node{};
  checked(virNodeGetInfo(connection, &node));
  survey.size = {.cpus = node.cpus * kCpu, .memory = static_cast<Mebibytes>(node.memory) / kKibPerMib};
  if (!survey.size.covers({kCpu, 1}))
    throw CallError(RemoteError::Kind::kBroken, "reports no cpus or memory");
  survey.memory_used = read_memory_used(connection);
  survey.capabilities = read_capabilities(taken(virConnectGetCapabilities(connection)));
  expand_cpu_models(connection, survey);
  survey.pools = read_pools(connection);
  read_networks(connection, survey);
  survey.hostname = taken(virConnectGetHostname(connection));
  checked(virConnectGetLibVersion(connection, &survey.libvirt_version));
  checked(virConnectGetVersion(connection, &survey.qemu_version));
}

Survey survey_host(Link& link, Inventory::Look look, const Settings& settings) {
  const bool thorough = look == Inventory::Look::kThorough;
  Survey start{.id = link.host().id};
  for (const std::string& bridge : link.host().bridges) start.networks.insert("bridge:" + bridge);
  const Baseline baseline = link.call(Access::kRead, take_baseline);
  Names measured;
  if (thorough && settings.measure_dirty_rate && !baseline.at_leisure.empty()) {
    try {
      measured = link.call(Access::kWrite, [uuids = baseline.at_leisure](virConnect* connection) {
        return start_measuring(connection, uuids);
      });
    } catch (const RemoteError& failure) {
      if (failure.kind() != RemoteError::Kind::kDenied)
        start.warnings.push_back(std::string("dirty rates are unknown: ") + failure.what());
    }
  }
  if (!baseline.cpu_ns.empty()) sleep_for(thorough ? kThoroughSample : kQuickSample);
  return link.call(Access::kRead, [start, baseline, measured](virConnect* connection) {
    Survey survey = start;
    read_domains(connection, baseline, measured, survey);
    read_host(connection, survey);
    return survey;
  });
}

}  // namespace

std::vector<Pool> read_pools(virConnect* connection) {
  std::vector<Pool> pools;
  for (const auto& pool :
       list_if_able(virConnectListAllStoragePools, connection, VIR_CONNECT_LIST_STORAGE_POOLS_ACTIVE))
    pools.push_back(read_pool(taken(virStoragePoolGetXMLDesc(pool.get(), 0))));
  return pools;
}

std::vector<Survey> survey_hosts(Links& links, Inventory::Look look) {
  std::vector<Survey> surveys(links.size());
  links.for_each([&](std::size_t index, Link& link) {
    try {
      surveys[index] = survey_host(link, look, links.settings());
    } catch (const RemoteError& failure) {
      surveys[index] = {.id = link.host().id, .failure = failure};
    }
  });
  return surveys;
}

}  // namespace berth::libvirt
