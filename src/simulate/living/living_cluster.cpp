#include "simulate/living/living_cluster.h"

#include <utility>

namespace berth {
namespace {

// Life goes on in whole ticks, so that it does not depend on when the cluster is asked.
constexpr Millis kTick = kMinute;

}  // namespace

LivingCluster::LivingCluster(const SiteSettings& site, std::function<Millis()> clock)
    : clock_(std::move(clock)),
      cluster_(lay_out_site(site)),
      population_(cluster_, site),
      mishaps_(cluster_, population_, site.seed) {}

Cluster LivingCluster::parts() {
  const std::shared_ptr<LivingCluster> self = shared_from_this();
  return {.inventory = self,
          .migrations = self,
          .maintenance = self,
          .power = self,
          .load_history = self,
          .lifetimes = self};
}

std::unique_lock<std::mutex> LivingCluster::caught_up() {
  std::unique_lock lock(mutex_);
  const Millis now = clock_();
  for (Millis tick = round_down(cluster_.now(), kTick) + kTick; tick <= now; tick += kTick) {
    cluster_.advance(tick - cluster_.now());
    tally_.broken_rule_ms += cluster_.fleet().rules().total_breach(false) * kTick;
    population_.catch_up();
    mishaps_.catch_up(kTick);
    cluster_.tidy();
  }
  if (now > cluster_.now()) cluster_.advance(now - cluster_.now());
  return lock;
}

bool LivingCluster::cause(Mishap mishap) {
  const auto lock = caught_up();
  return mishaps_.cause(mishap);
}

void LivingCluster::hold_off_mishaps_until(Millis time) {
  const auto lock = caught_up();
  mishaps_.hold_off_until(time);
}

LivingCluster::Tally LivingCluster::tally() {
  const auto lock = caught_up();
  tally_.requests = population_.requests();
  tally_.turned_away = population_.turned_away();
  return tally_;
}

Snapshot LivingCluster::snapshot(Look look, std::vector<std::string>& warnings) {
  const auto lock = caught_up();
  Snapshot snapshot = cluster_.snapshot(look, warnings);
  for (SnapshotHost& host : snapshot.hosts) {
    if (is_up(host.state)) host.memory_used = host.spec.reserved_memory / 2;
  }
  for (SnapshotVm& vm : snapshot.vms) {
    std::optional<Mebibytes>& on_host = snapshot.hosts[vm.host].memory_used;
    if (!on_host) continue;
    const VmUse use = population_.use_of(vm.spec.name);
    vm.cpu_used = use.cpu;
    vm.memory_used = use.memory;
    *on_host += use.memory.value_or(0);
  }
  return snapshot;
}

std::vector<Diagnosis> LivingCluster::diagnose() { return cluster_.diagnose(); }

std::string LivingCluster::start(const Move& move) {
  const auto lock = caught_up();
  std::string handle = cluster_.start(move);
  ++tally_.moves;
  return handle;
}

MoveStatus LivingCluster::poll(const Move& move) {
  const auto lock = caught_up();
  return cluster_.poll(move);
}

bool LivingCluster::abort(const Move& move) {
  const auto lock = caught_up();
  return cluster_.abort(move);
}

void LivingCluster::close(const std::string& host) {
  const auto lock = caught_up();
  cluster_.close(host);
}

void LivingCluster::open(const std::string& host) {
  const auto lock = caught_up();
  cluster_.open(host);
}

void LivingCluster::switch_on(const std::string& host) {
  const auto lock = caught_up();
  cluster_.switch_on(host);
  ++tally_.switched_on;
}

void LivingCluster::switch_off(const std::string& host) {
  const auto lock = caught_up();
  cluster_.switch_off(host);
  ++tally_.switched_off;
}

std::optional<bool> LivingCluster::is_on(const std::string& host) {
  const auto lock = caught_up();
  return cluster_.is_on(host);
}

Power::Reading LivingCluster::read(const std::string& host) {
  const auto lock = caught_up();
  if (cluster_.is_on(host) != true) return {.watts = 0};
  const HostId id = cluster_.host_named(host);
  const HostSpec& spec = cluster_.fleet().spec(id);
  return {.watts = spec.watts_at(ratio(population_.cpu_used_on(id), spec.size.cpus))};
}

std::map<std::string, std::vector<LoadSample>> LivingCluster::load(const Snapshot& /*snapshot*/, Millis from,
                                                                   Millis to, Millis step_ms) {
  const auto lock = caught_up();
  return population_.history(from, to, step_ms);
}

Deletions LivingCluster::deletions(Millis since) {
  const auto lock = caught_up();
  return population_.deletions(since);
}

}  // namespace berth
