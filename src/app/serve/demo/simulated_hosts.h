#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "control/upgrade/parts.h"

namespace berth::serve {

// Hosts on which every command takes a few minutes and ends well.
class SimulatedHosts : public HostCommands {
 public:
  // They are as the earlier visits left them.
  SimulatedHosts(std::function<Millis()> clock, std::span<const VisitRecord> visits);

  std::string boot_id(const std::string& host) override;
  std::string version(const std::string& host, const std::string& type, const std::string& wanted) override;
  void prepare(const std::string& /*host*/, const std::string& /*type*/) override {}
  void start(const HostJob& job) override { started_[job.marker] = clock_(); }
  JobStatus look(const HostJob& job) override;

 private:
  std::function<Millis()> clock_;
  std::map<std::string, Millis> started_;  // By marker, until the job has been seen to end.
  std::map<std::string, std::string> boot_ids_;
  std::map<std::pair<std::string, std::string>, std::string> versions_;  // By host and type.
};

}  // namespace berth::serve
