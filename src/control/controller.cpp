#include "control/controller.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <ranges>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "check/plan_check.h"
#include "fleet/fit.h"

namespace berth {
namespace {

// Smaller requests may pass one that does not fit, but a long queue is not searched to its end.
constexpr std::size_t kQueueDepth = 512;
constexpr int kMaxRefusals = 32;

bool may_make_room(EventType type) {
  return type == EventType::kExit || type == EventType::kCrash || type == EventType::kBooted ||
         type == EventType::kMigrateEnd || type == EventType::kMigrateAbort;
}

bool moves_group(const Fleet& fleet, const Action& action) {
  const RuleBook& rules = fleet.rules();
  return action.vm && std::ranges::any_of(rules.of(action.vm), [&](RuleId rule) {
           return rules[rule].type == RuleType::kTogether && !rules[rule].soft &&
                  rules.domain(rule, action.from) != rules.domain(rule, action.host);
         });
}

// The executor serves a host's moves in order, and a newcomer parts a together group that waits its turn.
// So groups go first, with the actions that they need.
void put_groups_first(const Fleet& fleet, std::vector<Action>& actions) {
  std::vector<bool> urgent(actions.size());
  for (std::size_t index = actions.size(); index-- > 0;) {
    if (!urgent[index] && !moves_group(fleet, actions[index])) continue;
    urgent[index] = true;
    for (const std::size_t earlier : actions[index].after) urgent[earlier] = true;
  }
  std::vector<std::size_t> order(actions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return !urgent[index]; });
  std::vector<std::size_t> position(actions.size());
  std::vector<Action> sorted;
  for (const std::size_t index : order) {
    position[index] = sorted.size();
    sorted.push_back(std::move(actions[index]));
    for (std::size_t& earlier : sorted.back().after) earlier = position[earlier];
  }
  actions = std::move(sorted);
}

}  // namespace

Controller::Controller(Fleet& fleet, History& history, Policy& policy, Journal& journal,
                       const ControlSettings& settings, Millis begin)
    : fleet_(fleet),
      history_(history),
      policy_(policy),
      settings_(settings),
      ground_(fleet),
      drains_(journal),
      executor_(ground_, drains_, settings.executor),
      budget_(settings.move_budget, begin),
      next_review_(begin) {}

VmId Controller::introduce(VmSpec spec, std::span<const Trait> traits, Millis now, bool found_running,
                           std::span<const RuleId> rules) {
  history_.add_request({.first_seen = now, .size = spec.size, .age_known = !found_running}, traits);
  const VmId vm = fleet_.add_vm(std::move(spec), rules);
  policy_.meet(vm, now);
  return vm;
}

bool Controller::queues(VmId vm) const {
  const bool patient = settings_.queue_all || fleet_.spec(vm).profile().service == Service::kBatch;
  return (patient || policy_.queues(vm)) && some_host_could_run(fleet_, vm);
}

// The requests of one instant are answered in turn, so one that has been passed waits for the next.
Millis Controller::first_chance(VmId vm) const {
  if (const auto crashed = restart_at_.find(vm); crashed != restart_at_.end()) return crashed->second;
  return history_.record(vm).first_seen + (vm.index() + 1 == fleet_.vm_count() ? 0 : 1);
}

// Crashed VMs come first: those that may restart soonest, then web and important ones.
std::vector<VmId> Controller::in_serving_order(Millis now) {
  std::vector<VmId> requests;
  for (const VmId vm : fleet_.waiting()) {
    if (requests.size() == kQueueDepth) break;
    if (!restart_at_.contains(vm)) requests.push_back(vm);
  }
  policy_.order_waiting(requests, now);
  std::vector<VmId> vms;
  std::ranges::copy(std::views::keys(restart_at_), std::back_inserter(vms));
  std::ranges::stable_sort(vms, {}, [&](VmId vm) {
    const VmProfile& profile = fleet_.spec(vm).profile();
    return std::tuple(std::max(restart_at_.at(vm), now), profile.service != Service::kWeb,
                      -profile.importance);
  });
  vms.insert(vms.end(), requests.begin(), requests.end());
  return vms;
}

void Controller::serve_waiting(Millis now, const std::function<void(VmId, HostId)>& place) {
  next_serving_ = kNever;
  const std::vector<VmId> vms = in_serving_order(now);
  int refusals = 0;
  for (auto vm = vms.begin(); vm != vms.end() && refusals < kMaxRefusals; ++vm) {
    if (first_chance(*vm) > now) {
      next_serving_ = std::min(next_serving_, first_chance(*vm));
      // Its room is not to be taken meanwhile.
      if (restart_at_.contains(*vm)) return;
    } else if (const HostId host = policy_.place(*vm, now)) {
      place(*vm, host);
    } else {
      ++refusals;
    }
  }
  if (vms.size() >= kQueueDepth && refusals == 0 && next_serving_ == kNever) next_serving_ = now;
}

void Controller::observe(const Event& event) {
  budget_.advance(event.time, fleet_.running_vms());
  if (settings_.watches_load && calls_for_review(event)) next_review_ = event.time;
  if (may_make_room(event.type)) next_serving_ = event.time;
  if (event.type == EventType::kQueue && fleet_.waiting().empty()) next_serving_ = kNever;
  if (event.type == EventType::kCrash) restart_at_[event.vm] = event.time + settings_.restart_delay_ms;
  if (event.type == EventType::kExit || event.type == EventType::kPlace) restart_at_.erase(event.vm);
  history_.apply(event);
  const HostId other = fleet_.apply(event);
  if (!event.vm || !event.is_logged()) return;
  for (const HostId host : {event.host, other}) {
    if (host) policy_.host_changed(host, event);
  }
}

bool Controller::calls_for_review(const Event& event) const {
  switch (event.type) {
    case EventType::kQueue:
    case EventType::kHostWarn:
    case EventType::kHostFail:
      return true;
    case EventType::kPlace:
      return !event.found_running && !fleet_.occupied(event.host);
    case EventType::kPowerOff:
    case EventType::kHostRepair:
    case EventType::kBooted:
      return !fleet_.waiting().empty();
    default:
      return false;
  }
}

void Controller::observe_use(std::span<const UseSample> samples, Millis now) {
  sampled_.clear();
  for (const auto& [vm, use] : samples) {
    fleet_.set_use(vm, use);
    if (!use.cpu) continue;
    sampled_.push_back(vm);
    history_.add_use(vm, now, static_cast<float>(share_of(*use.cpu, fleet_.spec(vm).size.cpus).value_or(0)));
  }
  policy_.use_sampled(sampled_, now);
  if (settings_.watches_load) next_review_ = now;
}

Step Controller::step(Millis now, std::span<const Report> reports) {
  if (now >= next_review_) review(now);
  return executor_.step(now, reports);
}

std::size_t Controller::moves_left(Millis now) {
  budget_.advance(now, fleet_.running_vms());
  const std::size_t uncounted = settings_.budget_covers_drains ? 0 : drains_.moves_committed();
  return budget_.left_after(executor_.moves_committed() - uncounted);
}

std::size_t Controller::moves_for_drains(Millis now) {
  return settings_.budget_covers_drains ? moves_left(now) : std::numeric_limits<std::size_t>::max();
}

void Controller::drain(HostId host, Plan plan, Millis now) {
  put_groups_first(fleet_, plan.actions);
  drains_.charge_to(host);
  executor_.submit(std::move(plan), now);
  drains_.charge_to({});
}

void Controller::review(Millis now) {
  next_review_ = now + settings_.review_every_ms;
  next_serving_ = now;
  const std::size_t left = moves_left(now);
  // A second plan would be built on moves that may yet fail. Relief cannot wait for that, so policies
  // that watch load plan only moves that need no other.
  const bool may_move = executor_.idle() || settings_.watches_load;
  const std::size_t max_moves = may_move ? left - std::min(left, saved_for_drains_) : 0;
  Plan plan = policy_.review(now, max_moves);
  const auto moves = std::ranges::count(plan.actions, ActionType::kMigrate, &Action::type);
  ensure(std::cmp_less_equal(moves, max_moves), "a policy keeps to its budget");
  if (const auto fault = plan_fault(fleet_, plan))
    throw std::logic_error("a policy's plan is unsound: " + *fault);
  for (std::string& note : plan.notes) notes_.push_back({now, std::move(note)});
  put_groups_first(fleet_, plan.actions);
  executor_.submit(std::move(plan), now);
}

}  // namespace berth
