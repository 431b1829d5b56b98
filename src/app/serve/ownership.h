// Which replica attends to a scope. It is apart from the lease on actions, so that `berth apply` can still
// be used beside a service that is only watching.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "app/serve/roster.h"
#include "store/lease.h"

namespace berth::serve {

class Ownership {
 public:
  Ownership(Database& records, std::string scope, Roster& roster)
      : records_(records), scope_(std::move(scope)), roster_(roster) {}
  Ownership(const Ownership&) = delete;
  Ownership& operator=(const Ownership&) = delete;
  ~Ownership() { let_go(); }

  // Whether it was taken and not let go. It may have been lost since.
  bool was_taken() const { return lease_ != nullptr; }
  bool is_held() const { return lease_ && lease_->is_held(); }
  void renew() const { lease_->renew(); }

  // False if another replica has it, or should have the first chance.
  bool try_to_take();
  // Whether to let go so that another replica has its share. If so, the caller must.
  bool should_shed();
  void let_go();

 private:
  Database& records_;
  std::string scope_;
  Roster& roster_;
  std::unique_ptr<Lease> lease_;
  bool counted_ = false;
  Millis free_since_ = kNever;
  Millis shed_at_ = -kNever;
};

}  // namespace berth::serve
