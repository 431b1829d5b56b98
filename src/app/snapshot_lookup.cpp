#include "app/snapshot_lookup.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/error.h"
#include "formats/text.h"

namespace berth {
namespace {

using Names = std::vector<std::string_view>;

std::string first_few(const Names& names) {
  constexpr std::size_t kFew = 8;
  const auto shown = std::span(names).first(std::min(names.size(), kFew));
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     names.size() > kFew ? fmt::format(" and {} more", names.size() - kFew) : "");
}

[[noreturn]] void reject_unknown(const std::string& kind, const std::string& typed, const Names& known) {
  const std::string cause = fmt::format("the snapshot has no {} {}", kind, in_quotes(typed));
  const std::string lower = lower_case(typed);
  Names near;
  for (const std::string_view name : known) {
    const std::string other = lower_case(name);
    if (other == lower) {
      near = {name};
      break;
    }
    if (is_near_miss(lower, other)) near.push_back(name);
  }
  if (near.size() == 1) throw InputError(fmt::format("{}; did you mean {}?", cause, in_quotes(near.front())));
  if (!near.empty()) throw InputError(fmt::format("{}; did you mean one of {}?", cause, first_few(near)));
  throw InputError(fmt::format("{}; it has {}", cause, known.empty() ? "none" : first_few(known)));
}

std::size_t position_of(const std::string& kind, const std::string& typed, const Names& known) {
  const auto found = std::ranges::find(known, typed);
  if (found == known.end()) reject_unknown(kind, typed, known);
  return static_cast<std::size_t>(found - known.begin());
}

}  // namespace

HostId find_host(const Snapshot& snapshot, const std::string& id) {
  Names ids;
  for (const SnapshotHost& host : snapshot.hosts) ids.emplace_back(host.spec.name);
  return HostId(position_of("host", id, ids));
}

VmId find_vm(const Snapshot& snapshot, const std::string& id_or_name) {
  Names known;
  Names namesakes;
  VmId named;
  for (const VmId id : snapshot.vms.ids()) {
    const SnapshotVm& vm = snapshot.vms[id];
    if (vm.spec.name == id_or_name) return id;
    known.emplace_back(vm.spec.name);
    if (vm.spec.display_name.empty() || vm.spec.display_name == vm.spec.name) continue;
    known.emplace_back(vm.spec.display_name);
    if (vm.spec.display_name != id_or_name) continue;
    namesakes.emplace_back(vm.spec.name);
    named = id;
  }
  if (namesakes.empty()) reject_unknown("VM", id_or_name, known);
  if (namesakes.size() == 1) return named;
  throw InputError(fmt::format("{} VMs are named {}; give one of their ids: {}", namesakes.size(),
                               in_quotes(id_or_name), first_few(namesakes)));
}

std::size_t find_rule(const Snapshot& snapshot, const std::string& id) {
  Names ids;
  for (const Rule& rule : snapshot.rules) ids.emplace_back(rule.name);
  return position_of("rule", id, ids);
}

std::optional<Resources> commonest_size(const Snapshot& snapshot) {
  std::map<std::pair<Mebibytes, MilliCpus>, std::size_t, std::greater<>> counts;
  for (const SnapshotVm& vm : snapshot.vms) {
    const Resources& size = vm.spec.size;
    if (vm.spec.state == VmState::kRunning && size != Resources{}) ++counts[{size.memory, size.cpus}];
  }
  if (counts.empty()) return std::nullopt;
  const auto [memory, cpus] =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  return Resources{.cpus = cpus, .memory = memory};
}

}  // namespace berth
