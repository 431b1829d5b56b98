#include "formats/import/host_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "formats/limits.h"

namespace berth {
namespace {

// Room for what packing wastes, so that a policy is judged on hosts used and not on rejections.
constexpr double kHeadroom = 0.3;

std::string size_text(const Resources& size) {
  return fmt::format("{} cpus and {} GiB", to_cpus(size.cpus), std::round(to_gib(size.memory) * 100) / 100);
}

std::size_t hosts_for(const Resources& peak, const Resources& room) {
  const double full_hosts = std::max(ratio(peak.cpus, room.cpus), ratio(peak.memory, room.memory));
  // One more, since a share of a small fleet is less than a host.
  return static_cast<std::size_t>(std::ceil(full_hosts * (1 + kHeadroom))) + 1;
}

}  // namespace

void HostDemand::add(const TraceVm& vm) {
  largest_vm_ = most_of(largest_vm_, vm.spec.size);
  changes_.push_back({.time = vm.start.value_or(-kNever), .amount = vm.spec.size});
  if (vm.end) changes_.push_back({.time = *vm.end, .amount = Resources() - vm.spec.size});
}

Resources HostDemand::peak() {
  std::ranges::sort(changes_, {}, &Change::time);
  Resources held;
  Resources most;
  Millis now = -kNever;
  for (const Change& change : changes_) {
    if (change.time != now) most = most_of(most, held);
    now = change.time;
    held += change.amount;
  }
  return most_of(most, held);
}

HostModel plain_hosts(Resources size) { return {.kinds = {HostSpec{.size = size}}}; }

std::string host_name(HostId host) { return fmt::format("host-{:04}", host.index()); }

std::vector<HostSpec> make_hosts(HostModel model, const ImportRequest& request, HostDemand& demand,
                                 std::vector<std::string>& assumptions) {
  const Resources largest_vm = demand.largest_vm();
  std::vector<std::string> sizes;
  for (HostSpec& kind : model.kinds) {
    const Resources fitting = most_of(kind.size, largest_vm);
    kind.size = {.cpus = request.host_cpus.value_or(fitting.cpus),
                 .memory = request.host_memory.value_or(fitting.memory)};
    sizes.push_back(size_text(kind.size));
  }
  const HostSpec& first = model.kinds.front();
  const Resources peak = demand.peak();
  const std::optional<std::size_t> fixed_count = request.hosts ? request.hosts : model.count;
  const std::size_t count = fixed_count.value_or(hosts_for(peak, first.allocatable()));
  if (count > limits::kHosts) {
    throw InputError(request.source.string(),
                     fmt::format("needs {} hosts, and the limit is {}; raise --host-cpus and --host-memory",
                                 count, limits::kHosts));
  }

  assumptions.push_back(
      fmt::format("The source lists no hosts. The trace has {} of {}, for a peak demand of {}{}. Change them "
                  "with --hosts, --host-cpus and --host-memory.",
                  count_text(count, "host"), fmt::join(sizes, " or "), size_text(peak),
                  fixed_count ? "" : fmt::format(" plus {:.0f}% and one host", kHeadroom * 100)));
  if (!first.size.covers(largest_vm)) {
    assumptions.push_back(
        fmt::format("VMs ask for up to {}; a replay rejects those that fit no host.", size_text(largest_vm)));
  }

  std::vector<HostSpec> hosts;
  for (std::size_t index = 0; index < count; ++index) {
    HostSpec& host = hosts.emplace_back(model.kinds[index % model.kinds.size()]);
    host.name = host_name(HostId(index));
  }
  return hosts;
}

}  // namespace berth
