// What Berth needs of a real cluster, as small interfaces. Hosts and VMs go by their snapshot ids.
// Every call returns within a time limit, and throws a RemoteError rather than guess.
// None is for sharing between threads.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/remote_error.h"
#include "control/guests.h"
#include "control/recovery.h"
#include "fleet/snapshot.h"
#include "predict/migration.h"

namespace berth {

// One line of `berth doctor`.
struct Diagnosis {
  enum class Verdict : std::uint8_t { kGood, kWarning, kBad };

  Verdict verdict = Verdict::kGood;
  std::string subject;  // "connection", "permissions", a host's id.
  std::string finding;
  std::string remedy;
};

class Inventory {
 public:
  // A quick look is taken before every action. It leaves out only what takes seconds to measure.
  enum class Look : std::uint8_t { kQuick, kThorough };

  virtual ~Inventory() = default;

  // The whole cluster, hosts and VMs in order of id. A list that may be partial is an error. A host
  // that does not answer is `failed`, and its VMs, if they are known, stay on it.
  virtual Snapshot snapshot(Look look, std::vector<std::string>& warnings) = 0;

  // Connections, permissions and readiness to migrate. It reports failures rather than throw them.
  virtual std::vector<Diagnosis> diagnose() = 0;
};

// Everything needed to follow a migration, also in a later process.
struct Move {
  std::string vm;
  std::string from;
  std::string to;
  bool platform_chooses = false;  // Leave the target to the platform's scheduler.
  MigrationSettings copying;      // Hybrid or post-copy is the operator's consent to switch.
  Millis asked_at = 0;            // Just before `start`, by this machine's clock.
  std::string handle;             // What `start` returned. Empty if Berth died before it could note that.
};

struct MoveStatus {
  enum class Stage : std::uint8_t {
    kUnderWay,
    kArrived,       // Confirmed: the VM is on `host`, and not on the source.
    kFailed,        // Confirmed: the move is over, and the VM did not arrive.
    kRefused,       // The same, because the platform will not put this VM on that host.
    kNeverStarted,  // The platform has no trace of it. The executor allows for a request still on its way.
  };

  Stage stage = Stage::kUnderWay;
  std::string host;                // For kArrived.
  std::optional<double> progress;  // From 0 to 1.
  std::string detail;              // "post-copy", or the platform's own words for a failure.
  std::string stall;               // If the VM cannot run until the move goes on: why, for an operator.
};

class Migrations {
 public:
  virtual ~Migrations() = default;

  // Throws a denial if the credential could not make these moves. It changes nothing.
  virtual void require_rights(std::span<const Move> /*moves*/) {}

  // Returns once the move is requested. It must not depend on this process for its safety.
  virtual std::string start(const Move& move) = 0;
  // Asked about every second. It may also steer the move, as by switching it to post-copy.
  virtual MoveStatus poll(const Move& move) = 0;
  // Asks for the move to be given up, and `poll` tells what came of that. False where that cannot be
  // done safely, as in post-copy.
  virtual bool abort(const Move& move) = 0;
};

// The platform's own way of keeping new VMs off a host. Every call may be repeated.
class Maintenance {
 public:
  virtual ~Maintenance() = default;

  // Throws a denial if the credential could not close a host. It changes nothing.
  virtual void require_rights() {}

  virtual void close(const std::string& host) = 0;
  // Throws a refusal for a host that someone else closed.
  virtual void open(const std::string& host) = 0;
};

class Power {
 public:
  struct Reading {
    std::optional<double> watts;
    std::string degraded;  // What the hardware reports to be wrong.
  };

  virtual ~Power() = default;

  // Whether Berth is allowed, and able, to switch the host both off and on.
  virtual bool manages(const std::string& host) const = 0;
  // Both return at once. Switching off is always graceful.
  virtual void switch_on(const std::string& host) = 0;
  virtual void switch_off(const std::string& host) = 0;
  // By its management controller. Absent where it has none, so that nothing can confirm it.
  virtual std::optional<bool> is_on(const std::string& host) = 0;
  virtual Reading read(const std::string& host) = 0;
};

// A mean over the step that ended at `time`.
struct LoadSample {
  Millis time = 0;
  VmUse use;
};

class LoadHistory {
 public:
  virtual ~LoadHistory() = default;

  // For the snapshot's VMs and any others that it has, by id, oldest first. The step may come out
  // longer than asked. A missing sample is left out.
  virtual std::map<std::string, std::vector<LoadSample>> load(const Snapshot& snapshot, Millis from,
                                                              Millis to, Millis step_ms) = 0;
};

struct DeletedVm {
  VmSpec spec;
  std::string tenant;
  std::string host;  // Its last, if known.
  Millis created = 0;
  Millis deleted = 0;
};

struct Deletions {
  std::vector<DeletedVm> vms;
  Millis complete_from = 0;  // Earlier ones may have been purged.
};

class Lifetimes {
 public:
  virtual ~Lifetimes() = default;
  virtual Deletions deletions(Millis since) = 0;
};

// Each part but the first two is null where the cluster has none.
struct Cluster {
  std::shared_ptr<Inventory> inventory;
  std::shared_ptr<Migrations> migrations;
  std::shared_ptr<Maintenance> maintenance;
  std::shared_ptr<Power> power;
  std::shared_ptr<LoadHistory> load_history;
  std::shared_ptr<Lifetimes> lifetimes;
  std::shared_ptr<Recovery> recovery;
  std::shared_ptr<Guests> guests;
};

}  // namespace berth
