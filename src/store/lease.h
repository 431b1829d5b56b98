// The right to act on a cluster, which one process has at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "store/database.h"

namespace berth {

class LeaseLock;

// A lock shows that the holder lives: one on a file beside SQLite's, or an advisory lock in PostgreSQL, which
// a thread of the Lease keeps alive. A token in the records shuts out a holder that has lost the lock.
class Lease {
 public:
  // Throws Blocked if another has it, which costs no write. The name is a cluster's, or any other.
  Lease(Database& records, std::string cluster);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  // "process 812 of root@pve1", if anyone has that lease now.
  static std::optional<std::string> holder(Database& records, const std::string& cluster);

  // Throws Blocked if it has been lost. Call it in the transaction of each write that leads to an action.
  void renew();
  // Whether it is still held. Unlike `renew` it writes nothing, so it suits an idle loop and guards no
  // action.
  bool is_held();

  // For a holder that only waits. Others may act until it has taken the lease again.
  void release();
  // Throws Blocked if another process has it.
  void take();

  Database& records() { return records_; }
  const std::string& cluster() const { return cluster_; }

 private:
  Database& records_;
  std::string cluster_;
  std::unique_ptr<LeaseLock> lock_;
  std::int64_t token_ = 0;
};

// "root@pve1".
std::string operator_name();

}  // namespace berth
