// The part of a lease that ends with its holder.
#pragma once

#include <memory>
#include <string>

#include "store/database.h"

namespace berth {

class LeaseLock {
 public:
  virtual ~LeaseLock() = default;

  // False if another has it.
  virtual bool try_take() = 0;
  virtual void release() = 0;
  virtual bool is_mine() = 0;
  // By anyone.
  virtual bool is_taken() = 0;
};

std::unique_ptr<LeaseLock> file_lock(const Database& records, const std::string& name);
std::unique_ptr<LeaseLock> advisory_lock(Database& records, const std::string& name);

}  // namespace berth
