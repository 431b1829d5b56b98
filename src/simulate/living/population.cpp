#include "simulate/living/population.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "fleet/fit.h"

namespace berth {
namespace {

constexpr std::size_t kMostDeletions = 20'000;

// A large cluster keeps its deletions for less long.
Millis deletions_kept_ms(std::size_t hosts) {
  double per_ms = 0;
  for (const Tenant& tenant : tenants()) per_ms += RequestStream::requests_per_ms(tenant, hosts);
  return std::min<Millis>(Population::kKeptMs, std::llround(kMostDeletions / per_ms));
}

// Over the part of the step in which the VM ran.
VmUse mean_use(const VmLoad& load, Millis from, Millis to) {
  const Millis points = std::clamp<Millis>((to - from) / (10 * kMinute), 1, 6);
  Resources sum;
  for (Millis point = 0; point < points; ++point) {
    const VmUse use = load.at(from + (to - from) * (2 * point + 1) / (2 * points));
    sum += {use.cpu.value_or(0), use.memory.value_or(0)};
  }
  return {.cpu = sum.cpus / points, .memory = sum.memory / points};
}

}  // namespace

Population::Population(SimulatedCluster& cluster, const SiteSettings& site)
    : cluster_(cluster),
      origin_(site.start),
      seed_(site.seed),
      scheduler_(site.seed, "scheduler"),
      complete_from_(site.start - deletions_kept_ms(site.hosts)) {
  std::vector<std::string> warnings;
  for (const SnapshotVm& vm : cluster_.snapshot(Inventory::Look::kQuick, warnings).vms) {
    begin_life(vm, tenants().front());
    ++next_number_;
  }

  std::vector<Request> past;
  for (const Tenant& tenant : tenants()) {
    RequestStream& stream = streams_.emplace_back(tenant, site.hosts, complete_from_ - tenant.longest_life,
                                                  Random(seed_, "requests").for_item(streams_.size()));
    while (stream.next_time() <= site.start) {
      const Request request = stream.take();
      if (request.time + request.life_ms >= complete_from_) past.push_back(request);
    }
  }
  std::ranges::stable_sort(past, {}, &Request::time);
  for (const Request& request : past) {
    const Millis end = request.time + request.life_ms;
    if (end > site.start) {
      admit(request);
    } else {
      SnapshotVm vm = vm_for(request);
      deleted_.push_back({.spec = std::move(vm.spec),
                          .tenant = std::move(vm.tenant),
                          .created = request.time,
                          .deleted = end});
    }
  }
  std::ranges::stable_sort(deleted_, {}, &DeletedVm::deleted);
}

void Population::begin_life(const SnapshotVm& vm, const Tenant& tenant) {
  lives_.emplace(vm.spec.name, Life{.created = vm.created.value_or(origin_),
                                    .load = VmLoad(tenant, vm.spec.size, origin_, Random(seed_, tenant.name),
                                                   Random(seed_, vm.spec.name))});
}

SnapshotVm Population::vm_for(const Request& request) {
  const std::uint64_t number = next_number_++;
  return {.spec = {.name = std::to_string(number),
                   .size = request.size,
                   .display_name = fmt::format("{}-{}", request.tenant->vm_prefix, number)},
          .tenant = std::string(request.tenant->name),
          .created = request.time};
}

bool Population::admit(const Request& request) {
  const SnapshotVm vm = vm_for(request);
  const VmId id = cluster_.create_vm(vm);
  const HostId host = choose_host(id);
  if (!host) {
    cluster_.delete_vm(id);
    return false;
  }
  cluster_.place(id, host);
  begin_life(vm, *request.tenant);
  ends_.emplace(request.time + request.life_ms, vm.spec.name);
  return true;
}

// The emptier of two hosts that fit, by memory. Like most platforms' schedulers, it spreads and ignores load.
HostId Population::choose_host(VmId vm) {
  const Fleet& fleet = cluster_.fleet();
  const auto any_that_fits = [&] {
    const std::size_t first = scheduler_.below(fleet.host_count());
    for (std::size_t step = 0; step < fleet.host_count(); ++step) {
      const HostId host((first + step) % fleet.host_count());
      if (fits(fleet, vm, host) && !group_elsewhere(fleet, vm, host)) return host;
    }
    return HostId();
  };
  const auto free_share = [&](HostId host) {
    return ratio(fleet.free(host).memory, fleet.capacity(host).memory);
  };
  const HostId one = any_that_fits();
  if (!one) return one;
  const HostId other = any_that_fits();
  return free_share(other) > free_share(one) ? other : one;
}

void Population::catch_up() {
  const Millis now = cluster_.now();
  for (; !ends_.empty() && ends_.begin()->first <= now; ends_.erase(ends_.begin())) {
    SnapshotVm vm = cluster_.delete_vm(cluster_.vm_named(ends_.begin()->second));
    lives_.erase(vm.spec.name);
    deleted_.push_back({.spec = std::move(vm.spec),
                        .tenant = std::move(vm.tenant),
                        .host = cluster_.fleet().spec(vm.host).name,
                        .created = vm.created.value_or(origin_),
                        .deleted = now});
  }
  forget_old_deletions();
  for (RequestStream& stream : streams_) {
    while (stream.next_time() <= now) {
      Request request = stream.take();
      request.time = now;
      ++requests_;
      if (!admit(request)) ++turned_away_;
    }
  }
}

void Population::forget_old_deletions() {
  while (!deleted_.empty() &&
         (deleted_.size() > kMostDeletions || deleted_.front().deleted < cluster_.now() - kKeptMs)) {
    complete_from_ = deleted_.front().deleted + 1;
    deleted_.pop_front();
  }
}

void Population::restart_crashed() {
  const std::span<const VmId> waiting = cluster_.fleet().waiting();
  for (const VmId vm : std::vector(waiting.begin(), waiting.end())) {
    if (const HostId host = choose_host(vm)) cluster_.place(vm, host);
  }
}

void Population::surge(const std::string& vm, Millis until) {
  lives_.at(vm).load.surge(cluster_.now(), until, cluster_.now() - kKeptMs);
}

MilliCpus Population::cpu_used_on(HostId host) const {
  const Fleet& fleet = cluster_.fleet();
  MilliCpus used = 0;
  for (const VmId vm : fleet.vms_on(host)) used += use_of(fleet.spec(vm).name).cpu.value_or(0);
  return used;
}

std::map<std::string, std::vector<LoadSample>> Population::history(Millis from, Millis to,
                                                                   Millis step_ms) const {
  const Millis step = std::max(step_ms, kMinute);
  const Millis oldest = std::max(from + 1, cluster_.now() - kKeptMs);
  const Millis newest = std::min(to, cluster_.now());
  std::map<std::string, std::vector<LoadSample>> history;
  for (const auto& [vm, life] : lives_) {
    std::vector<LoadSample>& samples = history[vm];
    for (Millis end = round_up(std::max(oldest, life.created), step); end <= newest; end += step)
      samples.push_back({end, mean_use(life.load, std::max(end - step, life.created), end)});
  }
  return history;
}

Deletions Population::deletions(Millis since) const {
  return {.vms = {std::ranges::lower_bound(deleted_, since, {}, &DeletedVm::deleted), deleted_.end()},
          .complete_from = complete_from_};
}

}  // namespace berth
