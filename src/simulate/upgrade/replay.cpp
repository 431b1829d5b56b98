#include "simulate/upgrade/replay.h"

#include <algorithm>
#include <list>
#include <map>

#include "decide/upgrade/down_limits.h"
#include "predict/lifetime/learned_predictor.h"
#include "predict/lifetime/learning.h"
#include "simulate/upgrade/guests.h"

namespace berth {
namespace {

constexpr std::size_t kWindowsPerTraining = 7;
constexpr Millis kRepairMs = kDay;

class Replayer {
 public:
  Replayer(const UpgradeWorld& world, const UpgradePolicy& policy)
      : world_(world), policy_(policy), backlog_(world), guests_(world), lifetimes_(guests_.history(), true) {
    policy_.scheduling.max_down = world.max_down;
    for (const FirmwareRun& run : world.past) record(run);
  }

  UpgradeReplay run() && {
    UpgradeReplay replay;
    for (const Stretch& window : world_.windows) {
      open(window);
      if (window.begin >= world_.releases_end() && backlog_.jobs().empty()) {
        const auto last_used =
            std::find_if(replay.windows.rbegin(), replay.windows.rend(),
                         [](const ReplayedWindow& past) { return past.counts.completed > 0; });
        replay.windows_needed = replay.windows.rend() - last_used;
        break;
      }
      if (replay.windows.size() % kWindowsPerTraining == 0) learn();
      play();
      if (window.begin < world_.releases_end()) replay.while_releasing += played_.counts;
      replay.in_all += played_.counts;
      replay.windows.push_back(std::move(played_));
    }
    return replay;
  }

 private:
  struct Plan {
    Snapshot snapshot;
    IdVector<VmId, VmId> vm_ids;
    std::vector<FirmwareJob> jobs;  // One for each of the campaign's upgrades.
    Campaign campaign;
    std::list<Visit> visits;
  };
  // A visit under way. Its outcome is hidden from the policy until its host is back.
  struct Absence {
    HostId host;
    Millis expected_end = 0;
    std::vector<FirmwareRun> completed;
  };

  void record(const FirmwareRun& run) {
    history_.add(run.start, world_.type_of(run.job).name, run.duration_ms,
                 world_.features(run.job, run.start));
  }

  void open(const Stretch& window) {
    window_ = window;
    played_ = {.counts = {.offered_ms = window.length() * static_cast<Millis>(world_.max_down)}};
    while (!repairs_.empty() && repairs_.begin()->first <= window.begin) {
      guests_.advance(repairs_.begin()->first);
      guests_.set_closed(repairs_.begin()->second, false);
      repairs_.erase(repairs_.begin());
    }
    advance(window.begin);
    backlog_.advance(now_);
  }

  void advance(Millis time) {
    now_ = time;
    guests_.advance(time);
  }

  void learn() {
    durations_ = learn_durations(history_, policy_.durations, now_, world_.settings.seed);
    if (!policy_.scheduling.use_lifetimes) return;
    lifetimes_.adopt(std::make_shared<const LifetimeModel>(
        learn_lifetimes(guests_.history(), {.until = now_, .seed = world_.settings.seed})));
  }

  Upgrade upgrade_for(const FirmwareJob& job) const {
    const FirmwareType& type = world_.type_of(job);
    DurationEstimate estimate = durations_.estimate(type.name, world_.features(job, now_), kHour);
    if (!estimate.spread)
      estimate.bound_ms = from_seconds(to_seconds(estimate.bound_ms) * (1 + policy_.margin));
    return {.host = job.host,
            .type = type.name,
            .version = world_.releases[job.release].version,
            .prerequisites = type.prerequisites,
            .subsumes = type.subsumes,
            .last_run = job.last_run,
            .reboot = type.reboot,
            .duration = std::move(estimate)};
  }

  Plan plan() {
    Plan plan{.jobs = backlog_.jobs(), .campaign = {.now = now_, .windows = {window_}}};
    plan.snapshot = guests_.snapshot(plan.vm_ids);
    Campaign& campaign = plan.campaign;
    for (const FirmwareJob& job : plan.jobs) campaign.upgrades.push_back(upgrade_for(job));
    for (const HostId host : world_.hosts.ids())
      campaign.hosts.add({.model = world_.models[host], .group = world_.hosts[host].rack});
    for (const auto& [until, host] : repairs_) campaign.hosts[host].in_repair = true;
    for (const auto& [until, absence] : absences_)
      campaign.hosts[absence.host].busy_until = absence.expected_end;
    for (const VmId vm : plan.vm_ids) campaign.vms.add({.survival = lifetimes_.predict(vm, now_)});

    for (Visit& visit : schedule_upgrades(plan.snapshot, campaign, policy_.scheduling).visits) {
      if (policy_.replan && visit.start > now_) break;
      for (const std::size_t index : visit.upgrades) {
        played_.decisions.push_back({.host = visit.host,
                                     .release = plan.jobs[index].release,
                                     .visit_start = visit.start,
                                     .bound_ms = campaign.upgrades[index].duration.bound_ms});
      }
      played_.counts.scheduled += visit.upgrades.size();
      plan.visits.push_back(std::move(visit));
    }
    return plan;
  }

  // Visits keep their order, and start as soon as the limits let them, be that early or late.
  void play() {
    do {
      Plan planned = plan();
      DownLimits limits(planned.snapshot, planned.campaign, policy_.scheduling);
      while (true) {
        std::erase_if(planned.visits, [&](const Visit& visit) {
          if (limits.is_down(visit.host) || limits.limit_on(visit.host) != DownLimit::kNone) return false;
          if (start(visit, planned)) limits.set_down(visit.host, true);
          return true;
        });
        if (absences_.empty() || absences_.begin()->first > window_.end) return send_to_repair();
        advance(absences_.begin()->first);
        const HostId host = settle();
        guests_.set_closed(host, false);
        limits.set_down(host, false);
        if (policy_.replan) break;
      }
    } while (now_ < window_.end);
    send_to_repair();
  }

  HostId settle() {
    const auto next = absences_.extract(absences_.begin());
    for (const FirmwareRun& run : next.mapped().completed) backlog_.complete(run);
    played_.counts.completed += next.mapped().completed.size();
    return next.mapped().host;
  }

  void send_to_repair() {
    while (!absences_.empty()) {
      const Millis back = absences_.begin()->first;
      const HostId host = settle();
      repairs_.emplace(back > window_.end ? back + kRepairMs : back, host);
      played_.counts.repairs += back > window_.end ? 1 : 0;
    }
  }

  Millis finish_ms(HostId host, bool reboots) const {
    return (reboots ? world_.hosts[host].boot_ms : 0) + policy_.scheduling.checks_ms;
  }

  bool is_expected_in_time(const Upgrade& upgrade, Millis start, bool reboots) const {
    return start + upgrade.duration.bound_ms + finish_ms(upgrade.host, reboots || upgrade.reboot) <=
           window_.end;
  }

  // Returns whether the host went down.
  bool start(const Visit& visit, const Plan& planned) {
    const auto has_time = [&](std::size_t index) {
      return is_expected_in_time(planned.campaign.upgrades[index], now_ + visit.drain_ms, false);
    };
    if (std::ranges::none_of(visit.upgrades, has_time)) return false;
    const ReplayGuests::Drained drained = guests_.drain(visit, planned.vm_ids, policy_.scheduling);
    Absence absence{.host = visit.host, .expected_end = now_ + visit.end() - visit.start};
    Millis back = now_ + std::max(drained.time_ms, kSecond);
    if (drained.empty) back = run_upgrades(visit, planned, back, absence.completed);
    played_.counts.migrations += drained.migrations;
    played_.counts.used_ms += std::min(back, window_.end) - now_;
    absences_.emplace(back, std::move(absence));
    return true;
  }

  // Starts nothing that is predicted to overrun, and stops nothing. Returns when the host is back.
  Millis run_upgrades(const Visit& visit, const Plan& planned, Millis time,
                      std::vector<FirmwareRun>& completed) {
    bool reboots = false;
    std::vector<std::string> skipped;
    for (const std::size_t index : visit.upgrades) {
      const Upgrade& upgrade = planned.campaign.upgrades[index];
      if (!is_expected_in_time(upgrade, time, reboots) ||
          std::ranges::find_first_of(upgrade.prerequisites, skipped) != upgrade.prerequisites.end()) {
        skipped.push_back(upgrade.type);
        continue;
      }
      const FirmwareJob& job = planned.jobs[index];
      const FirmwareRun run{.job = job, .start = time, .duration_ms = world_.true_duration(job, time)};
      record(run);
      ++played_.counts.run;
      played_.counts.covered += run.duration_ms <= upgrade.duration.bound_ms ? 1 : 0;
      time += run.duration_ms;
      reboots = reboots || upgrade.reboot;
      if (time + finish_ms(visit.host, reboots) <= window_.end) completed.push_back(run);
    }
    return time + finish_ms(visit.host, reboots);
  }

  const UpgradeWorld& world_;
  UpgradePolicy policy_;
  FirmwareBacklog backlog_;
  ReplayGuests guests_;
  LearnedPredictor lifetimes_;
  DurationHistory history_;  // With runs under way, which learning leaves out.
  DurationModel durations_;
  std::multimap<Millis, Absence> absences_;  // By when they truly end.
  std::multimap<Millis, HostId> repairs_;
  Stretch window_;
  Millis now_ = 0;
  ReplayedWindow played_;
};

}  // namespace

UpgradeCounts& UpgradeCounts::operator+=(const UpgradeCounts& other) {
  scheduled += other.scheduled;
  completed += other.completed;
  run += other.run;
  covered += other.covered;
  repairs += other.repairs;
  migrations += other.migrations;
  used_ms += other.used_ms;
  offered_ms += other.offered_ms;
  return *this;
}

UpgradePolicy upgrade_policy(DurationMethod method, double slo) {
  const bool is_berth = method == DurationMethod::kBerth;
  // No generated upgrade fails, so there is nothing for a canary to find.
  return {.durations = {.slo = slo, .method = method, .threads = 1, .judge = false},
          .scheduling = {.slo = slo,
                         .canaries = false,
                         .budget_sums = is_berth,
                         .share_rack_errors = is_berth,
                         .cheap_hosts_first = is_berth,
                         .drain_to_upgraded = is_berth,
                         .use_lifetimes = is_berth,
                         .use_troughs = is_berth}};
}

UpgradeReplay replay_upgrades(const UpgradeWorld& world, const UpgradePolicy& policy) {
  return Replayer(world, policy).run();
}

}  // namespace berth
