// All that is known of one host's turn in a campaign: enough for another process to take it over.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "control/run_record.h"
#include "decide/plan/settings.h"
#include "decide/upgrade/progress.h"
#include "fleet/snapshot.h"

namespace berth {

// One upgrade of a visit.
struct StepRecord {
  enum class State : std::uint8_t {
    kWaiting,
    kStarting,  // The host may or may not have the command. Its marker tells.
    kRunning,
    kRan,   // The command ended well.
    kDone,  // The version has been read back.
    kFailed,
    kCancelled,  // The command never ran.
    kUndone,     // It was done, and the host has lost it since.
  };
  static constexpr std::array<std::string_view, 8> kStateNames{"waiting", "starting", "running",   "ran",
                                                               "done",    "failed",   "cancelled", "undone"};

  std::string type;
  std::string version;
  bool reboot = true;
  bool canary = false;
  Millis needs_ms = 0;  // What it, the reboot and the checks stay within, with the target's chance.
  std::vector<std::pair<std::string, std::string>> features;
  std::set<std::pair<std::string, std::string>> subsumed;  // The types and versions that it makes needless.

  State state = State::kWaiting;
  std::string marker;
  std::optional<Millis> started;
  std::optional<Millis> duration_ms;  // Only of a command that ended well.
  std::string detail;

  bool in_flight() const { return state == State::kStarting || state == State::kRunning; }
  std::string title() const { return type + ' ' + version; }
};

// A VM that is shut down for a visit.
struct OutageRecord {
  enum class State : std::uint8_t {
    kPlanned,
    kStopping,
    kMoving,
    kStopped,
    kReturning,  // From a target on which it did not start.
    kOver,
  };
  static constexpr std::array<std::string_view, 6> kStateNames{"planned", "stopping",  "moving",
                                                               "stopped", "returning", "over"};

  std::string vm;
  std::string target;  // For a cold migration. Empty if it starts again where it is.
  State state = State::kPlanned;

  bool is_down() const { return state != State::kPlanned && state != State::kOver; }
};

struct VisitRecord {
  // In order. A visit that is given up goes straight to kRestoring.
  enum class Stage : std::uint8_t {
    kWaking,
    kAdmitting,  // The host is asked what it is and has, and the gates whether it may go down.
    kDraining,
    kHolding,  // The gates are asked again, and prepare for the host's absence.
    kStopping,
    kUpgrading,
    kRebooting,
    kChecking,
    kRestoring,
    kSoaking,  // A canary is back in service, and its gates are due once more.
    kSleeping,
    kEnded,
  };
  static constexpr std::array<std::string_view, 12> kStageNames{
      "waking",    "admitting", "draining",  "holding", "stopping", "upgrading",
      "rebooting", "checking",  "restoring", "soaking", "sleeping", "ended"};

  enum class Outcome : std::uint8_t { kOpen, kUpgraded, kCancelled, kFailed };
  static constexpr std::array<std::string_view, 4> kOutcomeNames{"open", "upgraded", "cancelled", "failed"};

  std::int64_t number = 0;  // Counts the visits of one cluster from 1.
  std::string host;
  std::string model;
  std::string run_by;
  std::string reason;
  Millis began = 0;
  Millis expected_end = 0;
  Millis window_end = 0;
  bool asleep = false;
  bool was_closed = false;  // Then it is not opened. A host that is off counts so, until it is seen open.
  std::vector<StepRecord> steps;
  std::vector<OutageRecord> outages;

  Stage stage = Stage::kAdmitting;
  Millis changed = 0;  // When the stage began.
  Outcome outcome = Outcome::kOpen;
  std::string detail;
  std::string boot_id;  // Just before the latest command or the reboot, and then the one after that.
  std::string reboot_marker;
  std::set<std::string> holds;  // The gates that have something to undo.
  bool in_repair = false;
  std::optional<Millis> ended;  // When the host was back in service, or given up.

  // Whether it keeps its host from serving.
  bool is_busy() const { return stage != Stage::kSoaking && stage != Stage::kEnded; }
  bool awaits_boot() const { return stage == Stage::kRebooting && !reboot_marker.empty(); }
};

template <typename Enum, std::size_t kCount>
std::string_view word_for(Enum value, const std::array<std::string_view, kCount>& names) {
  return names.at(static_cast<std::size_t>(value));
}

struct CampaignState {
  std::string halted;         // Why no visit may begin until an operator resumes. Empty if one may.
  std::int64_t failures = 0;  // Since the campaign began, or was last resumed.
  std::string handed_over;    // The host whose Berth has passed the campaign on.
};

struct CampaignRecord {
  CampaignState state;
  std::vector<VisitRecord> visits;  // Oldest first.
};

// Each call returns once what it was told will outlast a crash. If it throws, nothing is acted on.
class CampaignJournal {
 public:
  virtual ~CampaignJournal() = default;

  // Together, so that no failure goes uncounted. `visit` may be null.
  virtual void save(const CampaignState& state, const VisitRecord* visit) = 0;
  virtual void mark_open(const std::string& host) = 0;

  // The executor's side. There is never more than one unfinished plan, and adding one numbers it.
  virtual RunJournal& actions() = 0;
  virtual std::optional<RunRecord> unfinished_plan() = 0;
  virtual void add_plan(RunRecord& run) = 0;
  virtual RefusedMoves refused(const Snapshot& snapshot) = 0;
};

inline CampaignProgress progress_of(std::span<const VisitRecord> visits) {
  CampaignProgress progress;
  for (const VisitRecord& visit : visits) {
    const bool is_open = visit.outcome == VisitRecord::Outcome::kOpen;
    if (visit.in_repair) {
      progress.in_repair.insert(visit.host);
    } else if (visit.is_busy()) {
      progress.busy_until[visit.host] = visit.expected_end;
    }
    for (const StepRecord& step : visit.steps) {
      const bool done = step.state == StepRecord::State::kDone;
      const bool passed = done && visit.outcome == VisitRecord::Outcome::kUpgraded;
      if (step.canary && (passed || is_open))
        progress.canaries[{step.type, step.version, visit.model}] = visit.ended.value_or(kNever);
      if (!done) continue;
      progress.done.emplace(visit.host, step.type, step.version);
      for (const auto& [type, version] : step.subsumed) progress.done.emplace(visit.host, type, version);
      if (const std::optional<Millis> started = step.started)
        progress.last_runs.insert_or_assign({visit.host, step.type}, *started);
    }
  }
  return progress;
}

}  // namespace berth
