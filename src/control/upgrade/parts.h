// What a rollout needs beside the cluster, as small interfaces. As in cluster.h, every remote call
// returns within a time limit, and throws a RemoteError rather than guess.
#pragma once

#include <cctype>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "control/upgrade/visit_record.h"
#include "decide/plan/settings.h"
#include "fleet/snapshot.h"

namespace berth {

// One run of one command.
struct HostJob {
  std::string host;
  std::string marker;  // Its name on the host, where no marker is ever used twice.
  std::string type;    // Empty for the reboot.
  std::string version;
};

struct JobStatus {
  enum class Stage : std::uint8_t {
    kNeverStarted,  // Confirmed, and a request that is still on its way will not start it either.
    kRunning,
    kEnded,
    kLost,  // It began, and is gone without an exit status.
  };

  Stage stage = Stage::kRunning;
  int status = 0;
  Millis duration_ms = 0;  // By the host's clock, so that it is right however late Berth asks.
  std::string last_words;
};

// Nothing here can stop a command.
class HostCommands {
 public:
  virtual ~HostCommands() = default;

  virtual std::string boot_id(const std::string& host) = 0;
  // The version that the host has now. `wanted` is for commands that can only say whether it is that.
  virtual std::string version(const std::string& host, const std::string& type,
                              const std::string& wanted) = 0;
  // Throws unless a job of this type could be started, and its marker kept.
  virtual void prepare(const std::string& host, const std::string& type) = 0;
  // Returns once the job has begun, and it then depends on neither this process nor the connection.
  virtual void start(const HostJob& job) = 0;
  virtual JobStatus look(const HostJob& job) = 0;
};

class Gate {
 public:
  enum class Moment : std::uint8_t { kBefore, kAfter };

  Gate(std::string name, Millis timeout_ms) : name_(std::move(name)), timeout_ms_(timeout_ms) {}
  virtual ~Gate() = default;

  const std::string& name() const { return name_; }
  // How long an objection is waited out.
  Millis timeout_ms() const { return timeout_ms_; }

  // Why the host may not go down, or is not well again. It throws where it cannot tell.
  virtual std::optional<std::string> objection(const std::string& host, Moment moment) = 0;

  // Hosts of which only one may be down at a time.
  virtual std::set<std::string> storage_hosts(const Snapshot& /*snapshot*/,
                                              std::vector<std::string>& /*warnings*/) {
    return {};
  }

  // What it changes while a host is down. Both `hold` and `release` may be repeated.
  virtual bool needs_hold(const std::string& /*host*/) { return false; }
  virtual void hold() {}
  virtual void release() {}

 private:
  std::string name_;
  Millis timeout_ms_;
};

// A visit that could begin now.
struct NextVisit {
  VisitRecord visit;
  std::vector<NamedAction> drain;
  std::set<std::string> awaited;  // VMs that are expected to end by themselves.
  bool needs_hand_over = false;   // It would reboot the host that Berth runs on.
};

struct Agenda {
  std::vector<NextVisit> due;
  std::optional<Millis> next_start;  // Of the first visit after those.
  std::optional<Stretch> window;     // The one that is open, or else the next.
  std::size_t pending = 0;           // Upgrades, scheduled or not.
  std::vector<std::string> blockers;
};

struct HostDuties {
  std::set<std::string> storage;
  std::set<std::string> voters;
  std::size_t witnesses = 0;
};

class AgendaSource {
 public:
  enum class Reach : std::uint8_t { kThisWindow, kAllWindows };

  virtual ~AgendaSource() = default;

  // The hosts that are `set_aside` get no visit, and do not count as down.
  virtual Agenda plan(const Snapshot& snapshot, const CampaignProgress& progress,
                      const std::set<std::string>& set_aside, Millis now, Reach reach) = 0;
  // It needs no list of upgrades, so that a visit can be finished while that is broken.
  virtual HostDuties duties(const Snapshot& snapshot) const = 0;
  // Berth has found that it runs on this host.
  virtual void runs_on(const std::string& host) = 0;
};

struct RolloutSettings {
  std::size_t max_down = 1;
  std::int64_t max_failures = 2;  // So many failed visits halt the campaign, as does one failed canary.
  Millis poll_ms = 5 * kSecond;
  Millis patience_ms = 2 * kMinute;  // For a host, a gate or the platform to give any answer.
  Millis boot_timeout_ms = 30 * kMinute;
  Millis shutdown_timeout_ms = 5 * kMinute;  // Of a guest.
  Millis soak_ms = kHour;
  Millis exit_wait_ms = 10 * kMinute;
  std::map<std::string, Millis> command_timeouts_ms;  // By type. The window's end is always a limit.
  PlanSettings moves;                                 // For VMs that a visit's own drain leaves behind.
  bool may_downgrade = false;  // Otherwise a host that plainly has a later version keeps it.

  std::string own_boot_id;
  // In lower case, the ids and names that the machine on which Berth runs may have, as a host or a VM.
  std::set<std::string> own_names;

  bool is_own(std::string name) const {
    for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return own_names.contains(name);
  }
};

}  // namespace berth
