// What `berth guard` needs of a platform that has no high availability of its own.
// As in cluster.h, every call has a time limit and throws a RemoteError rather than guess.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace berth {

// The VMs that the operator opted in, by id.
struct GuardSettings {
  std::set<std::string> checkpoint;
  std::set<std::string> restart;
  std::set<std::string> roll_back;  // Restarted from their last checkpoint, which discards later writes.
  std::int64_t keep = 2;            // Checkpoints for each VM.
};

// Enough to start a VM when its host is gone.
struct KeptVm {
  std::string identity;    // Unlike an id, it is never given to another VM.
  std::string definition;  // It may hold the password of the VM's console.
  std::string obstacle;    // Why starting it elsewhere would be unsafe: "starts with its host".
};

struct Checkpoint {
  std::string name;
  std::string description;  // Enough to find it again from any host.
};

// Which hosts have each VM.
struct Census {
  struct Copies {
    std::set<std::string> active;  // Running, paused or starting.
    std::set<std::string> stopped;
  };

  std::map<std::string, Copies> vms;  // By identity.
  std::set<std::string> silent;       // Hosts that did not answer, and so might run anything.
};

class Recovery {
 public:
  virtual ~Recovery() = default;

  virtual const GuardSettings& settings() const = 0;
  // Hosts known to be `off` are not waited for, and count as silent.
  virtual Census census(const std::set<std::string>& off) = 0;
  virtual KeptVm describe(const std::string& vm, const std::string& host) = 0;

  // Changes nothing. Throws a refusal if memory and disks could not be held together.
  virtual Checkpoint prepare_checkpoint(const KeptVm& vm, const std::string& host,
                                        const std::string& name) = 0;
  // Pauses the VM until it returns.
  virtual void take_checkpoint(const KeptVm& vm, const std::string& host, const Checkpoint& checkpoint) = 0;
  // Also succeeds for one that was never taken.
  virtual void drop_checkpoint(const KeptVm& vm, const std::string& host, const Checkpoint& checkpoint) = 0;

  // Does nothing if it already runs on that host. A refusal confirms that it does not.
  virtual void start(const KeptVm& vm, const std::string& host, const std::optional<Checkpoint>& from) = 0;
  // Clears up after a start that succeeded. It may be repeated.
  virtual void finish_start(const KeptVm& vm, const std::string& host) = 0;
  // Removes a stopped copy's definition, and never its disks. It may be repeated.
  virtual void remove_copy(const KeptVm& vm, const std::string& host) = 0;
};

}  // namespace berth
