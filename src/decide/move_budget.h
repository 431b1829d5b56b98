// A share of the running VMs may migrate per day. It is earned continuously and saved if unused.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>

#include "base/units.h"

namespace berth {

class MoveBudget {
 public:
  // Without a share there is no cap.
  MoveBudget(std::optional<double> share_per_day, Millis begin)
      : share_per_day_(share_per_day), counted_to_(begin) {}

  // Call before the number of running VMs changes.
  void advance(Millis now, std::size_t running_vms) {
    vm_days_ += to_days(now - counted_to_) * static_cast<double>(running_vms);
    counted_to_ = now;
  }

  std::size_t left_after(std::size_t spent) const {
    if (!share_per_day_) return std::numeric_limits<std::size_t>::max();
    return std::max(static_cast<std::size_t>(*share_per_day_ * vm_days_), spent) - spent;
  }

 private:
  std::optional<double> share_per_day_;
  Millis counted_to_;
  double vm_days_ = 0;
};

}  // namespace berth
