// Keeps moves off hosts whose CPU use was known when they were planned, and no longer is.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "control/cluster.h"
#include "control/fresh_view.h"
#include "control/run_record.h"

namespace berth {

class LoadCheck {
 public:
  LoadCheck(Cluster cluster, std::set<std::string> measured_hosts, std::span<const ActionRecord> actions);

  // A quick look leaves out the load history, which may be the only source. This takes a thorough one if
  // a waiting move needs it and the last is old, and returns whether it did.
  bool consult_history(const FreshView& quick, std::span<const ActionRecord> actions, Millis now);
  std::optional<std::string> fault(const FreshView& quick, const NamedAction& action) const;

 private:
  bool is_in_doubt(const FreshView& view, const NamedAction& action) const;

  Cluster cluster_;
  std::set<std::string> measured_hosts_;
  std::set<std::string> moved_vms_;  // A VM has no reading for a while after it has moved.
  std::optional<FreshView> thorough_;
  Millis consult_again_ = -kNever;
};

}  // namespace berth
