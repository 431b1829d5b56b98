#include "app/serve/services_loop.h"

#include <utility>

namespace berth::serve {

ServicesLoop::ServicesLoop(ServicesSource source, StatePlace state, Showcase& showcase, LoopContext context)
    : source_(std::move(source)),
      state_(std::move(state)),
      showcase_(showcase),
      station_(kServicesScope, source_.settings, std::move(context)) {}

void ServicesLoop::step() {
  if (!records_) station_.attempt("opening", [this] { station_.connect(records_.emplace(state_)); });
  station_.tend_ownership([this](bool /*owned*/) { dismiss_duty(); });
  if (station_.is_owner()) {
    const ServiceClock& clock = station_.context().clock;
    station_.attempt("scaling", [&] {
      if (!duty_) showcase_ = duty_ = source_.open(clock);
      duty_->attend(station_.shift("scaling", clock.sleep));
      station_.drop_inherited_alerts();
    });
    station_.prune_when_due();
  }
  station_.publish_alerts();
}

void ServicesLoop::dismiss_duty() {
  if (std::exchange(duty_, nullptr)) showcase_ = std::shared_ptr<const ScalingDuty>();
}

}  // namespace berth::serve
