// Each host's coming load, forecast from the past of the VMs that it has now.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "decide/power/recent_use.h"
#include "decide/power/series_grid.h"

namespace berth {

// The highest level that a forecast keeps up for 30 minutes. Shorter changes are ignored.
double lasting_level(std::span<const double> forecast, Millis step_ms);

class HostForecasts {
 public:
  HostForecasts(const Fleet& fleet, std::string model);

  void add_samples(std::span<const VmId> vms, Millis now);
  void observe(const Event& event) { use_.observe(event); }
  // Forecasts again for the hosts whose forecast is old, and follows the VMs that came and went.
  void refresh(Millis now);

  // In cpus.
  double vm_load(VmId vm) const;
  double host_load(HostId host) const;
  // The part of its host's forecast that is put down to the VM.
  double coming_load(VmId vm) const { return vm_load(vm) * growth_[vm]; }
  void meet(VmId vm) { growth_.grow_to(vm) = 1; }

  void exchange_state(StateArchive& archive);

 private:
  Series past_of(HostId host) const;
  void forecast(HostId host, Millis now);

  const Fleet& fleet_;
  std::string model_;
  SeriesGrid grid_;
  RecentUse use_;
  IdVector<HostId, std::unique_ptr<Forecaster>> forecasters_;  // Made on first use.
  IdVector<HostId, Millis> fit_at_;
  // Its host's forecast over its host's recent load. It travels with the VM until the next forecast.
  IdVector<VmId, double> growth_;
  Millis forecast_at_ = -kNever;
};

}  // namespace berth
