// When each VM and host is expected to empty, predicted again as VMs age, and the NILAS score
// term that follows from it.
#pragma once

#include "decide/policy.h"

namespace berth {

class ExitTimes {
 public:
  explicit ExitTimes(const PolicyContext& context)
      : fleet_(context.fleet), predictor_(context.predictor), host_exits_(context.fleet.host_count()) {}

  void meet(VmId vm, Millis now);
  void host_changed(HostId host);
  // Predicts again for the VMs whose last prediction has grown stale.
  void refresh(Millis now);

  Millis first_seen(VmId vm) const { return first_seen_[vm]; }
  Millis of(VmId vm) const { return vm_exits_[vm]; }

  // The bucket of how far a VM's exit passes the host's. One bucket outweighs any difference in fit.
  ScoreTerm extension_term() const;

  void exchange_state(StateArchive& archive);

 private:
  void predict(VmId vm, Millis now);

  const Fleet& fleet_;
  LifetimePredictor& predictor_;
  IdVector<VmId, Millis> first_seen_;
  IdVector<VmId, Millis> vm_exits_;
  IdVector<VmId, Millis> stale_at_;
  IdVector<HostId, Millis> host_exits_;
};

}  // namespace berth
