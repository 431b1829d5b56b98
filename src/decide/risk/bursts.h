// Remembers how much has been requested at once, within the time that it takes to wake a host.
// Such bursts are too brief for a forecast to see. Batch VMs are left out, since they can wait.
#pragma once

#include <vector>

#include "decide/state_archive.h"
#include "fleet/fleet.h"

namespace berth {

class Bursts {
 public:
  explicit Bursts(const Fleet& fleet);

  // Call once for each request, and each exit.
  void count(VmId vm, int change, Millis now);
  // Lets the memory of bursts fade.
  void advance(Millis now);

  // Whether the hosts that are on or booting could take the largest burst, were it all of the largest VMs.
  bool have_room() const;

  void exchange_state(StateArchive& archive);

 private:
  // Of one resource.
  struct Record {
    double rise = 0;  // Requested lately, less what has been given back.
    double peak = 0;
    double largest_vm = 0;
  };

  const Fleet& fleet_;
  Millis waking_ms_;
  Millis now_ = -kNever;
  std::vector<Record> records_{2};  // Of cpus, and of memory.
};

}  // namespace berth
