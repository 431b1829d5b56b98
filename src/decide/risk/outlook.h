// What the next hours may hold, as a set of moments from the past week. A moment records every VM's
// level at once, so VMs that peak together do so again. The forecast of the fleet's total load says
// how likely each moment is to recur.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "decide/power/series_grid.h"
#include "decide/risk/vm_levels.h"

namespace berth {

class Outlook {
 public:
  struct Case {
    std::size_t moment = 0;  // An index into `levels_of`.
    float chance = 0;
    float scale = 1;  // Of the levels, where the forecast lies beyond any moment.
  };

  struct Need {
    double load = 0;  // The fleet's total at its highest over the horizon, in cpus.
    // How much more might be allocated before a host that was woken now could take VMs.
    MilliCpus cpus = 0;
    Mebibytes memory = 0;
  };

  static constexpr Millis kHorizon = 2 * kHour;
  // Nothing is counted on for longer than this.
  static constexpr Millis kLongRun = 12 * kHour;

  Outlook(const Fleet& fleet, const VmLevels& levels, const std::string& model);

  void observe(const Event& event);
  // Records the present, and forecasts. Returns whether a new moment has begun.
  bool advance(Millis now);

  // The chance that is left is that of the present levels' lasting.
  std::span<const Case> cases() const { return cases_; }
  // By moment. Empty if the VM is steady, or has no past: its present level stands for all.
  std::span<const float> levels_of(VmId vm) const;

  // Hosts wake for the first, and sleep only if the second is still met, so that none flaps.
  const Need& likely_need() const { return needs_.front(); }
  const Need& possible_need() const { return needs_.back(); }

  // For how long the present can be relied on: the horizon, and for the share of the load that is
  // steady, as long again as it has been watched.
  double reliable_hours() const;

  void exchange_state(StateArchive& archive);

 private:
  void record_moment(double total);
  void forecast(Millis now);
  void weigh_moments(std::span<const double> peaks);

  const Fleet& fleet_;
  const VmLevels& levels_;
  std::unique_ptr<Forecaster> forecaster_;
  Millis fit_at_ = -kNever;
  Millis lead_ms_;
  SeriesGrid grid_;
  Series totals_;  // The fleet's load, and its allocated cpus and memory.

  Millis next_moment_ = -kNever;
  std::size_t moments_seen_ = 0;
  std::vector<double> moment_totals_;
  IdVector<VmId, std::vector<float>> moments_;

  double steady_share_ = 0;
  std::vector<Case> cases_;
  std::vector<Need> needs_{2};
};

}  // namespace berth
