// Stopping, starting and cold-moving VMs, for those that cannot migrate live. As in cluster.h, every
// call has a time limit and throws a RemoteError rather than guess. Each returns once the platform has
// the request, and may be repeated; a snapshot shows the outcome.
#pragma once

#include <string>

namespace berth {

class Guests {
 public:
  virtual ~Guests() = default;

  // For a VM that still runs. Throws a refusal or a denial if the platform can already tell that it would
  // not stop it, or not move it to `to`, which is empty for no move. It changes nothing.
  virtual void check(const std::string& vm, const std::string& from, const std::string& to) = 0;
  // Asks the guest to shut down. It refuses a VM that would be gone once stopped.
  virtual void stop(const std::string& vm, const std::string& host) = 0;
  virtual void start(const std::string& vm, const std::string& host) = 0;
  // Takes a stopped VM's move one step on. True once it is wholly on `to`, and still stopped. Throws a
  // refusal if it cannot go there, and then it is still on `from`.
  virtual bool move_stopped(const std::string& vm, const std::string& from, const std::string& to) = 0;
};

}  // namespace berth
