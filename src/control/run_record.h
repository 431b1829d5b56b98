// All that is known of a plan that is being carried out: enough for another process to take it over.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "control/journal.h"
#include "fleet/named_action.h"
#include "predict/migration.h"

namespace berth {

// In the order of ActionState.
inline constexpr std::array<std::string_view, 6> kStateNames{"waiting",   "running", "unknown",
                                                             "succeeded", "failed",  "skipped"};

inline std::string_view name_of(ActionState state) { return kStateNames.at(static_cast<std::size_t>(state)); }

struct ActionRecord {
  NamedAction action;  // Once a VM has arrived, `host` is where it really is.
  ActionState state = ActionState::kWaiting;
  std::string detail;
  int attempts = 0;
  std::string handle;  // What the platform calls the latest attempt. Empty until it has answered.
  std::optional<Millis> asked;
  Millis changed = 0;
  bool refused = false;
};

struct RunRecord {
  std::int64_t number = 0;  // Counts the plans of one cluster from 1.
  std::string digest;       // Tells the same plan when it is given again.
  std::string summary;
  Millis applied = 0;
  std::string applied_by;
  MigrationSettings copying;
  std::size_t spare_hosts = 1;
  std::vector<ActionRecord> actions;

  std::size_t count(ActionState state) const {
    return std::ranges::count(actions, state, &ActionRecord::state);
  }
};

// Something that Berth did outside any plan.
struct LoneAction {
  enum class Type : std::uint8_t { kOpen, kRestart };
  static constexpr std::array<std::string_view, 2> kTypeNames{"open", "restart"};

  Type type = Type::kOpen;
  std::string vm;    // Restarts only.
  std::string from;  // Restarts only.
  std::string host;
  std::string reason;
  Millis done = 0;
  std::string done_by;

  std::string_view type_name() const { return kTypeNames.at(static_cast<std::size_t>(type)); }
};

// Each call returns once what it was told will outlast a crash. If it throws, nothing is acted on.
class RunJournal {
 public:
  virtual ~RunJournal() = default;

  virtual void save(const RunRecord& run, std::size_t action) = 0;
  // For what the platform will not show.
  virtual void mark_closed(const std::string& host) = 0;
  virtual void mark_switched_off(const std::string& host, bool off) = 0;
};

}  // namespace berth
