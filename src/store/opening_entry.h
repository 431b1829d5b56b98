// The history's entry for the opening of a host, which is written before the platform is asked.
#pragma once

#include <cstdint>
#include <string>

#include "control/run_record.h"
#include "store/lease.h"

namespace berth {

// Until it is confirmed or withdrawn, its reason says that the outcome is unknown. Every write checks the
// lease.
class OpeningEntry {
 public:
  OpeningEntry(Lease& lease, LoneAction opening);

  // Also clears Berth's own mark on the host.
  void confirm();
  // For a request that is known to have changed nothing.
  void withdraw();

 private:
  Lease& lease_;
  LoneAction opening_;
  std::int64_t number_ = 0;
};

}  // namespace berth
