// Runs every configured service's loop, with its history, training and model file in the background.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/scale/service_loop.h"
#include "config/scale_config.h"

namespace berth {

// Its functions are for one thread, except `metrics_page`. The configuration must outlive it.
class ScaleRunner {
 public:
  // Throws InputError. Nothing is contacted until `poll`. A trial trains before it decides, decides once
  // for each service, and changes nothing.
  ScaleRunner(const ScaleConfig& config, std::function<Millis()> clock, bool is_trial,
              WriteJournal journal = {});
  ScaleRunner(const ScaleRunner&) = delete;
  ScaleRunner& operator=(const ScaleRunner&) = delete;
  ~ScaleRunner();

  // Empty if no service has a workload.
  std::string api_server() const;

  // It binds the rounds under way too.
  void hold(ScaleHolds holds);
  // Starts whatever is due, and returns the rounds that have ended since the last call. It does not block.
  std::vector<ServiceNews> poll();
  // Waits for the rounds under way, saves the models, and returns the last news.
  std::vector<ServiceNews> finish(std::vector<std::string>& warnings);

  std::string metrics_page() const;

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace berth
