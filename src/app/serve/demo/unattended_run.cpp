#include "app/serve/demo/unattended_run.h"

#include <algorithm>

namespace berth::serve {

UnattendedRun::UnattendedRun(const Estate& estate, const std::function<void(const std::string&)>& log)
    : clock_(estate.clock) {
  const auto context = [&] {
    LoopContext made{.clock = clock_, .replica = "simulation", .trains_inline = true};
    if (log) made.log = log;
    return made;
  };
  for (const ClusterSource& source : estate.clusters) {
    clusters_.push_back(std::make_unique<ClusterLoop>(source, new_board(source), context()));
    step_ms_ = std::min(step_ms_, source.settings.every_ms);
  }
  if (estate.services.open)
    services_ = std::make_unique<ServicesLoop>(estate.services, estate.state, showcase_, context());
}

void UnattendedRun::run_until(Millis time) {
  while (clock_.now() < time) {
    for (const auto& cluster : clusters_) {
      // The first step approves a plan, and the second carries it out.
      cluster->step();
      cluster->step();
    }
    if (services_) services_->step();
    clock_.sleep(std::clamp<Millis>(time - clock_.now(), 0, step_ms_));
  }
}

}  // namespace berth::serve
