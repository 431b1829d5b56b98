#include "app/serve/upgrades/campaign_watch.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "app/serve/upgrades/campaign_board.h"
#include "store/campaign_stamp.h"
#include "store/notices.h"

namespace berth::serve {
namespace {

constexpr Millis kDrawEvery = kHour;
constexpr Millis kRetryEvery = 10 * kMinute;
constexpr Millis kLearnEvery = kDay;

std::string hosts_out_of_service(const Snapshot& snapshot) {
  std::string names;
  for (const SnapshotHost& host : snapshot.hosts) {
    if (host.state == HostState::kFailed || host.state == HostState::kMaintenance)
      names += host.spec.name + '\n';
  }
  return names;
}

}  // namespace

CampaignWatch::CampaignWatch(LiveCluster& live, const UpgradeSetup& setup)
    : setup_(setup),
      zone_(setup.upgrade.windows.zone),
      agenda_(setup.upgrade, setup.rollout, &live, [this](const std::string& warning) {
        if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
      }) {}

bool CampaignWatch::check_list(Millis now) {
  const std::optional<std::string> before = std::exchange(edition_, setup_.edition(now));
  if (!before || before == edition_) return false;
  agenda_.forget();
  warnings_.clear();
  current_ = {};
  return true;
}

bool CampaignWatch::check_journal(const ClusterShift& shift) {
  std::string stamp = campaign_stamp(shift.records, shift.live.name);
  if (stamp == stamp_) return false;
  standing_ = read_standing(shift.records, shift.live.name, setup_.upgrade.settings.soak_ms);
  stamp_ = std::move(stamp);
  current_ = {};
  return true;
}

Calendar CampaignWatch::draw_up(const Snapshot& snapshot, Millis now) {
  if (std::abs(now - learned_at_) >= kLearnEvery) {
    agenda_.forget();
    warnings_.clear();
    learned_at_ = now;
  }
  constexpr std::size_t kAllWindows = std::numeric_limits<std::size_t>::max();
  ScheduledCampaign scheduled = setup_.hosts
                                    ? agenda_.schedule(snapshot, standing_.progress, now, kAllWindows)
                                    : agenda_.foresee(snapshot, standing_.progress, now, kAllWindows);
  std::vector<std::string>& notes = scheduled.schedule.notes;
  if (!setup_.hosts) notes.emplace_back("Nothing is proposed or run, since berth.toml has no [upgrade.run]");
  notes.insert(notes.end(), warnings_.begin(), warnings_.end());
  return calendar_of(snapshot, std::move(scheduled), zone_);
}

bool CampaignWatch::is_calendar_new(Millis now) const { return std::abs(now - drawn_at_) < kRetryEvery; }

void CampaignWatch::update_calendar(const ClusterShift& shift, const Snapshot& snapshot) {
  const Millis now = shift.clock.now();
  if (calendar_ && !calendar_->pending.empty() && !is_calendar_new(now) &&
      hosts_out_of_service(snapshot) != hosts_out_)
    current_ = {};
  if (current_.begin <= now && now < current_.end) return;
  hosts_out_ = hosts_out_of_service(snapshot);
  drawn_at_ = now;
  try {
    Calendar calendar = draw_up(snapshot, now);
    shift.records.transaction([&] {
      post_notice(shift.records, shift.live.name, kCalendarNotice, {calendar.json, now});
      remove_notice(shift.records, shift.live.name, kCalendarProblemNotice);
    });
    current_ = {now, now + kDrawEvery};
    if (!calendar.windows.empty()) {
      const Stretch& first = calendar.windows.front();
      current_.end = std::min(current_.end, first.begin > now ? first.begin : first.end);
    }
    calendar_ = std::move(calendar);
    problem_.clear();
  } catch (const StorageError&) {
    throw;
  } catch (const InputError& error) {
    post_problem(shift, error.what());
  } catch (const RemoteError& error) {
    post_problem(shift, error.what());
  }
}

void CampaignWatch::post_problem(const ClusterShift& shift, const std::string& problem) {
  const Millis now = shift.clock.now();
  calendar_.reset();
  problem_ = problem;
  shift.records.transaction([&] {
    post_notice(shift.records, shift.live.name, kCalendarProblemNotice, {problem, now});
    remove_notice(shift.records, shift.live.name, kCalendarNotice);
  });
  current_ = {now, now + kRetryEvery};
}

void CampaignWatch::remove_calendar(const ClusterShift& shift) {
  for (const char* name : {kCalendarNotice, kCalendarProblemNotice})
    remove_notice(shift.records, shift.live.name, name);
  calendar_.reset();
  current_ = {};
}

}  // namespace berth::serve
