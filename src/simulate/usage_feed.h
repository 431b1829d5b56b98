// Plays a trace's usage table, row by row.
#pragma once

#include <span>
#include <vector>

#include "control/controller.h"
#include "simulate/demand.h"
#include "simulate/schedule.h"

namespace berth {

class UsageFeed {
 public:
  explicit UsageFeed(const Schedule& schedule);

  Millis next() const { return row_ < usage_.times.size() ? usage_.times[row_] : kNever; }

  // The row that begins sets the demand. Returns the row that has just ended, for the running VMs:
  // that is all that a policy may see.
  std::span<const UseSample> advance(const Fleet& fleet, Demand& demand);

 private:
  struct Column {
    VmId vm;
    MilliCpus cpus = 0;
  };

  const UsageTable& usage_;
  std::vector<Column> columns_;
  std::size_t row_ = 0;
  std::vector<UseSample> samples_;
};

}  // namespace berth
