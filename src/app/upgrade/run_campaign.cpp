#include "app/upgrade/run_campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "app/lease_wait.h"
#include "config/config.h"
#include "control/upgrade/version_order.h"
#include "formats/text.h"
#include "io/clock.h"
#include "io/interrupts.h"
#include "store/upgrade_journal.h"

namespace berth {
namespace {

using Kind = RolloutEnd::Kind;

constexpr Millis kGlance = kSecond / 4;
constexpr Millis kHandOverTimeout = 10 * kMinute;

std::string first_line_of(const char* path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return lower_case(trimmed(line));
}

// On OpenStack, a guest's product UUID is its server's id.
std::set<std::string> own_names(const std::string& own_vm) {
  const std::string machine = first_line_of("/proc/sys/kernel/hostname");
  std::set<std::string> names{machine, machine.substr(0, machine.find('.')),
                              first_line_of("/sys/class/dmi/id/product_uuid"), lower_case(own_vm)};
  names.erase("");
  return names;
}

UpgradeConfig with_own_host(UpgradeConfig config, const std::optional<std::string>& host) {
  config.own_host = host.value_or(config.own_host);
  return config;
}

// Makes pending again what was left out as a downgrade. Returns whether there was any.
bool reopen_downgrades(VisitRecord& visit) {
  bool any = false;
  for (StepRecord& step : visit.steps) {
    if (step.state != StepRecord::State::kDone || step.detail != kWouldDowngrade) continue;
    step.state = StepRecord::State::kCancelled;
    any = true;
  }
  return any;
}

// Returns false if it was interrupted. The machine may be suspended, or its clock set, meanwhile.
bool sleep_until(Millis time) {
  while (Interrupts::count() == 0 && wall_clock() < time) sleep_for(std::min(kGlance, time - wall_clock()));
  return Interrupts::count() == 0;
}

}  // namespace

void complete_settings(RolloutConfig& rollout, const UpgradeSettings& upgrade, const PlanSettings& moves) {
  RolloutSettings& settings = rollout.settings;
  settings.max_down = upgrade.max_down;
  settings.soak_ms = upgrade.soak_ms;
  settings.exit_wait_ms = upgrade.exit_wait_ms;
  settings.moves = moves;
  settings.moves.spare_hosts = upgrade.spare_hosts;
  settings.own_boot_id = first_line_of("/proc/sys/kernel/random/boot_id");
  settings.own_names = own_names(rollout.own_vm);
}

CampaignRunner::CampaignRunner(const Config& config, RolloutOptions options,
                               const std::optional<std::string>& own_host)
    : CampaignRunner(config, with_own_host(read_upgrade_config(config), own_host), std::move(options),
                     own_host.has_value()) {}

CampaignRunner::CampaignRunner(const Config& config, const UpgradeConfig& upgrade, RolloutOptions options,
                               bool moved)
    : live_(open_configured(config, Access::kReadWrite)),
      rollout_(read_rollout_config(config)),
      options_(std::move(options)),
      zone_(upgrade.windows.zone),
      state_file_(config.state.postgres.empty() ? std::filesystem::absolute(config.state.file).string() : ""),
      agenda_(upgrade, rollout_, &live_, options_.moves.on_warning) {
  if (moved) rollout_.own_vm.clear();
  complete_settings(rollout_, upgrade.settings, live_.plan);
  options_.moves.clock = wall_clock;
  options_.apply = live_.apply;
  options_.since = wall_clock();
  options_.run_by = operator_name();
}

RolloutEnd CampaignRunner::run(bool across_windows, const std::function<void(const RolloutEnd&)>& on_rest) {
  const Interrupts interrupts;
  Lease lease(*live_.records, live_.name);
  while (true) {
    RolloutEnd end = work(lease, "");
    if (end.kind == Kind::kHandOver) return hand_over(lease, end.host);
    if (end.kind != Kind::kResting || (end.in_later_window && !across_windows)) return end;
    lease.release();
    on_rest(end);
    const auto on_busy = [this](const Blocked& busy) { options_.moves.on_warning(busy.what()); };
    if (!sleep_until(end.until) ||
        !take_when_free(lease, on_busy, [] { return sleep_until(wall_clock() + kSecond); }))
      return {.kind = Kind::kStopped, .reason = "interrupted"};
    if (end.in_later_window) agenda_.forget();
  }
}

RolloutEnd CampaignRunner::clear_repair(const std::string& host, bool despite_gates) {
  options_.despite_gates = despite_gates;
  const Interrupts interrupts;
  Lease lease(*live_.records, live_.name);
  return work(lease, host);
}

CampaignRecord CampaignRunner::campaign() const {
  CampaignRecord record = read_campaign(*live_.records, live_.name);
  if (rollout_.settings.may_downgrade) std::ranges::for_each(record.visits, reopen_downgrades);
  return record;
}

RolloutEnd CampaignRunner::work(Lease& lease, const std::string& host_to_clear) {
  UpgradeJournal journal(lease);
  CampaignRecord record = read_campaign(*live_.records, live_.name);
  refuse_if_handed_over(record.state);
  if (rollout_.settings.may_downgrade && options_.may_begin) {
    for (VisitRecord& visit : record.visits) {
      if (reopen_downgrades(visit)) journal.save(record.state, &visit);
    }
  }
  RolloutOptions options = options_;
  options.host_to_clear = host_to_clear;
  Rollout rollout({live_.cluster, journal, *rollout_.hosts, rollout_.gates, agenda_}, rollout_.settings,
                  std::move(options), std::move(record));

  for (bool stopping = false; Interrupts::count() < 2;) {
    if (Interrupts::count() > 0 && !std::exchange(stopping, true)) {
      rollout.stop("interrupted");
      options_.moves.on_warning(
          "stopping: no more commands begin, and the hosts under way are seen through. Interrupt again to "
          "leave them as they are; no command is ever killed");
    }
    const Millis wait = rollout.tick();
    if (const std::optional<RolloutEnd>& end = rollout.end()) return *end;
    sleep_for(wait);
  }
  return {.kind = Kind::kStopped,
          .reason =
              "interrupted with hosts under way. They stay closed, and their commands go on, until "
              "berth upgrade run takes them up again"};
}

// Its records may be out of date, since the other Berth may work on a copy.
void CampaignRunner::refuse_if_handed_over(const CampaignState& state) {
  if (state.handed_over.empty()) return;
  const std::string& own = agenda_.own_host();
  if (!own.empty() && own != state.handed_over) return;
  throw Blocked(fmt::format(
      "the Berth on {} has handed this campaign over. If this is its successor, say where it runs with "
      "--own-host. If none is at work, run berth upgrade resume",
      state.handed_over));
}

RolloutEnd CampaignRunner::hand_over(Lease& lease, const std::string& host) {
  CampaignRecord record = read_campaign(*live_.records, live_.name);
  const CampaignProgress progress = progress_of(record.visits);
  std::vector<std::string> warnings;
  std::set<std::string> able;
  for (const SnapshotHost& other :
       live_.cluster.inventory->snapshot(Inventory::Look::kQuick, warnings).hosts) {
    const std::string& name = other.spec.name;
    if (other.state == HostState::kOn && name != host && !progress.in_repair.contains(name))
      able.insert(name);
  }
  if (able.empty()) return {.kind = Kind::kBlocked, .reason = "no other host is in service to hand over to"};
  std::string successor = *able.begin();
  for (const VisitRecord& visit : record.visits) {
    if (visit.outcome == VisitRecord::Outcome::kUpgraded && able.contains(visit.host)) successor = visit.host;
  }

  record.state.handed_over = host;
  UpgradeJournal(lease).save(record.state, nullptr);
  lease.release();
  const auto address = rollout_.shell.addresses.find(successor);
  const ProgramResult result = rollout_.hosts->run(
      {.host = host,
       .local = true,
       .text = rollout_.hand_over,
       .variables = {{"BERTH_SUCCESSOR", successor},
                     {"BERTH_SUCCESSOR_ADDRESS",
                      address == rollout_.shell.addresses.end() ? successor : address->second},
                     {"BERTH_STATE", state_file_}},
       .timeout_ms = kHandOverTimeout});
  if (result.status == 0) return {.kind = Kind::kHandOver, .reason = successor, .host = host};
  return {
      .kind = Kind::kRemote,
      .reason = fmt::format("hand_over ended with status {} ({}). Once sure that no Berth is at work on {}, "
                            "run berth upgrade resume",
                            result.status, last_words(result.err), successor)};
}

CampaignState resume_campaign(LiveCluster& live) {
  Lease lease(*live.records, live.name);
  CampaignState before = read_campaign(*live.records, live.name).state;
  UpgradeJournal(lease).save({}, nullptr);
  return before;
}

}  // namespace berth
