// Three services whose load follows the day, with the real loop and policy, on the caller's thread.
#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <mutex>

#include "app/scale/gauges.h"
#include "app/serve/demo/demo_duties.h"
#include "app/serve/scaling/rounds.h"
#include "base/random.h"

namespace berth::serve {
namespace {

constexpr Millis kStep = 5 * kMinute;
constexpr Millis kStartup = 4 * kMinute;
constexpr Millis kPast = 3 * kDay;
constexpr Millis kTrainEvery = 7 * kDay;

struct Profile {
  const char* name;
  ServiceMode mode;
  double capacity;  // Requests a second, as are the loads.
  double least;
  double most;
  Millis peak;  // In the day, by UTC.
};

constexpr std::array kProfiles{Profile{"checkout", ServiceMode::kWrite, 40, 90, 380, 19 * kHour},
                               Profile{"reports", ServiceMode::kRecommend, 5, 6, 28, 10 * kHour},
                               Profile{"storefront", ServiceMode::kWrite, 120, 500, 2200, 17 * kHour}};

ScaledService service_of(const Profile& profile) {
  return {.name = profile.name,
          .workload = WorkloadId{.kind = "Deployment", .space = "shop", .name = profile.name},
          .mode = profile.mode,
          .policy = std::string(kDefaultScalePolicy),
          .settings = {.metrics = {{.name = "load", .capacity = profile.capacity}},
                       .step_ms = kStep,
                       .startup_ms = kStartup,
                       .min_replicas = 2,
                       .max_replicas = 40,
                       .history_ms = kPast},
          .sources = {{.query = profile.name}}};
}

class SimulatedService : public ServiceMetrics, public Workloads {
 public:
  SimulatedService(const Profile& profile, const ScaledService& service, Millis start)
      : profile_(profile), service_(service), loop_(service) {
    // As its owners would have sized it for the peak.
    state_.replicas = state_.ready = static_cast<int>(std::ceil(1.2 * profile.most / profile.capacity));
    loop_.scaler().remember(past(start - kPast, start, kStep));
  }

  ServiceNews round(Millis now, const ScaleHolds& holds) {
    now_ = now;
    if (now >= train_at_) {
      if (const auto job = loop_.scaler().training_job()) loop_.scaler().adopt(train_scale_model(*job));
      train_at_ = now + kTrainEvery;
    }
    return {&service_, loop_.step(now, *this, this, [&] { return holds.of(service_.name); })};
  }

  MetricReading read(const MetricSource& /*source*/, Millis now) override {
    return {.value = load_at(now), .sampled = now};
  }
  Series history(const std::vector<MetricSource>& /*sources*/, Millis from, Millis to,
                 Millis step_ms) override {
    return past(from, to, step_ms);
  }

  WorkloadState read(const WorkloadId& /*workload*/) override {
    if (now_ >= ready_at_) state_.ready = state_.replicas;
    return state_;
  }
  std::optional<std::string> autoscaler_of(const WorkloadId& /*workload*/) override { return std::nullopt; }
  bool write(const WorkloadId& /*workload*/, const std::string& /*version*/, int replicas) override {
    state_.replicas = replicas;
    state_.ready = std::min(state_.ready, replicas);
    ready_at_ = now_ + kStartup;
    return true;
  }

 private:
  double load_at(Millis time) const {
    const double daily = (1 + std::cos(angle_of(time - profile_.peak, kDay))) / 2;
    const double noise = Random(time / kStep, profile_.name).uniform() - 0.5;
    return std::round(std::lerp(profile_.least, profile_.most, daily * daily) * (10 + noise)) / 10;
  }

  Series past(Millis from, Millis to, Millis step_ms) const {
    Series series{.begin = from, .step_ms = step_ms, .metrics = {{}}};
    for (Millis time = from; time < to; time += step_ms) series.metrics.front().push_back(load_at(time));
    return series;
  }

  const Profile& profile_;
  const ScaledService& service_;
  ServiceLoop loop_;
  WorkloadState state_;
  Millis now_ = 0;
  Millis ready_at_ = 0;
  Millis train_at_ = 0;
};

class SimulatedRounds : public ServiceRounds {
 public:
  explicit SimulatedRounds(const ServiceClock& clock)
      : clock_(clock.now), opened_(clock_()), next_((opened_ - kDay) / kStep * kStep) {
    std::ranges::transform(kProfiles, std::back_inserter(services_), service_of);
    for (std::size_t index = 0; index < kProfiles.size(); ++index)
      simulated_.emplace_back(kProfiles.at(index), services_[index], next_);
  }

  const std::vector<ScaledService>& services() const override { return services_; }

  // The day before the opening is run unheld, so that there is something to show.
  std::vector<ServiceNews> poll(const ScaleHolds& holds) override {
    std::vector<ServiceNews> news;
    const auto round = [&](Millis time, const ScaleHolds& under) {
      for (SimulatedService& service : simulated_) news.push_back(service.round(time, under));
    };
    const Millis now = clock_();
    for (; next_ <= now; next_ += kStep) round(next_, next_ < opened_ ? ScaleHolds() : holds);
    // A visitor should not have to wait for the next round.
    if (std::exchange(holds_, holds) != holds) round(now, holds);
    if (news.empty()) return news;
    const std::scoped_lock lock(mutex_);
    latest_.assign(news.end() - std::ssize(simulated_), news.end());
    return news;
  }

  std::string metrics_page() const override {
    const std::scoped_lock lock(mutex_);
    return scale_metrics_page(latest_, clock_(), 4 * kStep);
  }

 private:
  std::function<Millis()> clock_;
  Millis opened_;
  Millis next_;
  std::vector<ScaledService> services_;
  std::deque<SimulatedService> simulated_;
  ScaleHolds holds_;
  mutable std::mutex mutex_;
  std::vector<ServiceNews> latest_;
};

}  // namespace

std::shared_ptr<ScalingDuty> demo_scaling(const ServiceClock& clock) {
  return scaling_duty(std::make_unique<SimulatedRounds>(clock), kSecond / 2);
}

}  // namespace berth::serve
