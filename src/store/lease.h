// The right to act on a cluster, which one process has at a time.
#pragma once

#include <cstdint>
#include <string>

#include "store/database.h"

namespace berth {

// A lock on a file beside the records shows that the holder lives, since the kernel drops it when the
// process dies. A token in the records shuts out a holder that lost the lock some other way.
class Lease {
 public:
  // Throws Blocked if another process has it.
  Lease(Database& records, std::string cluster);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  // Throws Blocked if it has been lost. Call it in the transaction of each write that leads to an action.
  void renew();

  // For a holder that only waits. Others may act until it has taken the lease again.
  void release();
  // Throws Blocked if another process has it.
  void take();

  Database& records() { return records_; }
  const std::string& cluster() const { return cluster_; }

 private:
  Database& records_;
  std::string cluster_;
  int lock_ = -1;
  std::int64_t token_ = 0;
};

// "root@pve1".
std::string operator_name();

}  // namespace berth
