#include "decide/reserve/booked_fleet.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "decide/explain/refusals.h"
#include "decide/explain/wording.h"

namespace berth::serve {
namespace {

// How far down the ranking to look for a host that keeps the room for failures.
constexpr std::size_t kMostSpareChecks = 16;
constexpr std::size_t kMostIdleStandIns = 50'000;

}  // namespace

BookedFleet::BookedFleet(const Snapshot& snapshot, const PlanSettings& settings)
    : spare_hosts_(settings.spare_hosts), fleet_(snapshot), ranker_(fleet_, snapshot, settings) {
  for (const HostId host : snapshot.hosts.ids()) {
    hosts_.emplace(snapshot.hosts[host].spec.name, host);
    bars_.add(snapshot.hosts[host].degraded.empty() ? Bar::kNone : Bar::kDegraded);
  }
  for (const HostId host : settings.drain) bars_[host] = Bar::kClosing;
  for (const RuleId rule : fleet_.rules().ids()) rules_.emplace(snapshot.rules[rule.index()].name, rule);
}

HostId BookedFleet::host_named(const std::string& name) const {
  const auto found = hosts_.find(name);
  return found == hosts_.end() ? HostId() : found->second;
}

VmId BookedFleet::add_vm(VmSpec spec, std::span<const RuleId> rules) {
  const VmId vm = fleet_.add_vm(std::move(spec), rules);
  ranker_.meet(vm);
  ++vms_added_;
  return vm;
}

BookedFleet::StandIns& BookedFleet::stand_ins_for(const Newcomer& vm) {
  StandIns& idle = stand_ins_[vm.shape()];
  if (!idle.empty()) return idle;
  std::vector<RuleId> rules;
  for (const std::string& name : vm.rules) {
    if (const auto found = rules_.find(name); found != rules_.end()) rules.push_back(found->second);
  }
  idle.push_back(add_vm({.name = "the new VM", .size = vm.size, .needs = vm.needs}, rules));
  return idle;
}

void BookedFleet::book(std::int64_t number, const Newcomer& vm, const std::string& host) {
  const HostId id = host_named(host);
  if (!id || bookings_.contains(number)) return;
  StandIns& idle = stand_ins_for(vm);
  fleet_.apply({.type = EventType::kPlace, .vm = idle.back(), .host = id});
  ranker_.count_tenant(vm.tenant, id, +1);
  bookings_.emplace(number, Booking{idle.back(), &idle, vm.tenant});
  idle.pop_back();
}

void BookedFleet::cancel(std::int64_t number) {
  const auto node = bookings_.extract(number);
  if (!node) return;
  const auto& [vm, idle, tenant] = node.mapped();
  const HostId host = fleet_.host_of(vm);
  fleet_.apply({.type = EventType::kExit, .vm = vm, .host = host});
  ranker_.count_tenant(tenant, host, -1);
  idle->push_back(vm);
}

void BookedFleet::expect_move(VmId vm, const std::string& host) {
  const HostId target = host_named(host);
  if (!target || fleet_.host_of(vm) == target || !expected_.emplace(vm, target).second) return;
  if (fleet_.target_of(vm)) {
    // A VM can be bound for one host, so a double holds the room for its further moves.
    const std::vector<RuleId> rules(fleet_.rules().of(vm).begin(), fleet_.rules().of(vm).end());
    vm = add_vm(fleet_.spec(vm), rules);
  }
  fleet_.apply({.type = EventType::kReserve, .vm = vm, .host = target});
}

void BookedFleet::expect_closing(const std::string& host) {
  if (const HostId id = host_named(host)) bars_[id] = Bar::kClosing;
}

void BookedFleet::open() {
  spare_.emplace(fleet_, spare_hosts_);
  place({.vm = {.size = {1, 1}}});
}

bool BookedFleet::is_worn() const {
  return vms_added_ > bookings_.size() + expected_.size() + kMostIdleStandIns;
}

std::vector<HostId> BookedFleet::checked_hosts(const PlacementQuestion& question) const {
  for (const std::string& rule : question.vm.rules) {
    if (!rules_.contains(rule)) throw InputError("rules", "the cluster has no rule \"" + rule + '"');
  }
  std::vector<HostId> listed;
  for (const std::string& name : question.hosts) {
    listed.push_back(host_named(name));
    if (!listed.back()) throw InputError("hosts", "the cluster has no host \"" + name + '"');
  }
  return listed;
}

Placement BookedFleet::place(const PlacementQuestion& question) {
  const std::vector<HostId> listed = checked_hosts(question);
  const VmId vm = stand_ins_for(question.vm).back();
  if (const HostId host = best_keeping_spare(vm, question.vm.tenant, listed)) return chosen(vm, host, true);
  const HostId spare = ranker_.best_host(vm, question.vm.tenant, listed,
                                         [this](HostId host) { return bars_[host] == Bar::kNone; });
  return spare && question.use_spare ? chosen(vm, spare, false)
                                     : refused(vm, listed, static_cast<bool>(spare));
}

HostId BookedFleet::best_keeping_spare(VmId vm, const std::string& tenant,
                                       const std::vector<HostId>& listed) {
  if (!spare_) fail_invariant("the fleet is open", std::source_location::current());
  const KeptRoom& spare = *spare_;
  std::vector<HostId> tried;
  const HostFilter allowed = [&](HostId host) {
    return bars_[host] == Bar::kNone && !spare.is_set_aside(host) && std::ranges::count(tried, host) == 0;
  };
  while (tried.size() < kMostSpareChecks) {
    const HostId host = ranker_.best_host(vm, tenant, listed, allowed);
    if (!host || spare.survives_with(vm, host)) return host;
    tried.push_back(host);
  }
  return {};
}

Placement BookedFleet::chosen(VmId vm, HostId host, bool keeps_spare) const {
  const std::string& name = fleet_.spec(host).name;
  return {.host = name,
          .reason = fmt::format("{} scores best, and has {} left{}.", name,
                                size_text(fleet_.free(host) - fleet_.spec(vm).size),
                                keeps_spare ? "" : ", though it costs the room for host failures"),
          .keeps_spare = keeps_spare};
}

Placement BookedFleet::refused(VmId vm, const std::vector<HostId>& listed, bool only_spare_is_left) const {
  std::vector<HostId> hosts;
  std::size_t degraded = 0;
  std::size_t closing = 0;
  const auto sort_out = [&](HostId host) {
    if (bars_[host] == Bar::kNone) hosts.push_back(host);
    degraded += bars_[host] == Bar::kDegraded ? 1 : 0;
    closing += bars_[host] == Bar::kClosing ? 1 : 0;
  };
  std::ranges::for_each(listed, sort_out);
  if (listed.empty()) {
    for (const HostId host : fleet_.hosts()) sort_out(host);
  }
  Survey survey = survey_among(ranker_.draft(), vm, hosts, Caution::kKnownUse);
  const auto add = [&survey](Misfit kind, std::size_t count, const char* detail) {
    if (count == 0) return;
    survey.ruled_out.push_back(
        {kind, detail, count,
         fmt::format("{} {} {}", count_text(count, "host"), count == 1 ? "is" : "are", detail)});
  };
  add(Misfit::kHostClosed, degraded, "degraded");
  add(Misfit::kHostClosed, closing, "about to be closed or switched off");
  if (only_spare_is_left) {
    add(Misfit::kHostClosed, survey.fitting.size(), "needed as room for host failures");
    survey.remedy = "add or power on a host, or ask with use_spare";
  } else {
    add(Misfit::kRule, survey.fitting.size(), "about to be left by the VMs that it must be with");
  }
  return {.reason = fmt::format("No host can take it: {}.", survey.text()),
          .ruled_out = std::move(survey.ruled_out),
          .remedy = std::move(survey.remedy)};
}

}  // namespace berth::serve
