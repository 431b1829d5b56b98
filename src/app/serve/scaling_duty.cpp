#include "app/serve/scaling_duty.h"

#include <atomic>

#include "app/scale/scale_runner.h"
#include "app/serve/scaling/rounds.h"
#include "app/serve/scaling/write_requests.h"
#include "config/toml_document.h"

namespace berth::serve {
namespace {

// The runner and its threads are made at the first poll, which never comes while scaling is off.
class ConfiguredRounds : public ServiceRounds {
 public:
  ConfiguredRounds(std::shared_ptr<const ScaleConfig> config, std::function<Millis()> clock)
      : config_(std::move(config)), clock_(std::move(clock)) {}
  ConfiguredRounds(const ConfiguredRounds&) = delete;
  ConfiguredRounds& operator=(const ConfiguredRounds&) = delete;

  // It saves the models. One that cannot be saved has been a problem of its service before.
  ~ConfiguredRounds() override {
    if (!runner_) return;
    runner_->hold({.paused = true, .needs_approval = true});
    writes_.close();
    std::vector<std::string> warnings;
    runner_->finish(warnings);
  }

  const std::vector<ScaledService>& services() const override { return config_->services; }

  std::vector<ServiceNews> poll(const ScaleHolds& holds) override {
    if (!runner_) {
      runner_ = std::make_unique<ScaleRunner>(*config_, clock_, false,
                                              std::bind_front(&WriteRequests::ask, &writes_));
      is_running_ = true;
    }
    runner_->hold(holds);
    return runner_->poll();
  }

  void journal_writes(const WriteJournal& journal) override { writes_.answer(journal); }

  void hold_still() override {
    if (runner_) runner_->hold({.paused = true, .needs_approval = true});
  }

  std::string metrics_page() const override { return is_running_ ? runner_->metrics_page() : ""; }

 private:
  std::shared_ptr<const ScaleConfig> config_;
  std::function<Millis()> clock_;
  WriteRequests writes_;
  std::unique_ptr<ScaleRunner> runner_;
  std::atomic<bool> is_running_ = false;
};

}  // namespace

std::function<std::shared_ptr<ScalingDuty>(const ServiceClock&)> configured_scaling(
    const std::filesystem::path& config_file) {
  JsonDocument document = read_toml(config_file);
  if (!JsonValue(document).find("services")) return {};
  const auto config = std::make_shared<const ScaleConfig>(
      read_scale_config(std::move(document), std::filesystem::absolute(config_file).parent_path()));
  config->connect_metrics();  // It checks [prometheus], and contacts nothing.
  // One notice holds all the services, so it is written less often the longer it is.
  const Millis pause_ms = kSecond + 2 * std::ssize(config->services);
  return [config, pause_ms](const ServiceClock& clock) {
    return scaling_duty(std::make_unique<ConfiguredRounds>(config, clock.now), pause_ms);
  };
}

}  // namespace berth::serve
