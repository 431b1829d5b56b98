// Anything that has a /scale subresource, and the HPAs that own such things.
#pragma once

#include <map>
#include <string>

#include "control/services.h"
#include "platforms/kubernetes/api.h"

namespace berth::kubernetes {

// From "Deployment/web". Built-in kinds may be written as kubectl takes them, and need no `api_version`.
// Throws InputError.
WorkloadId parse_workload(const std::string& text, const std::string& api_version, const std::string& space);

// Of all namespaces if `space` is empty.
std::string autoscalers_path(const std::string& space);
WorkloadId target_of(const JsonValue& autoscaler);

class ApiWorkloads : public Workloads {
 public:
  explicit ApiWorkloads(std::shared_ptr<Login> login) : api_(std::move(login)) {}

  WorkloadState read(const WorkloadId& workload) override;
  std::optional<std::string> autoscaler_of(const WorkloadId& workload) override;
  bool write(const WorkloadId& workload, const std::string& version, int replicas) override;

  Api& api() { return api_; }
  // Asks the server what a custom kind is called in paths.
  std::string path_of(const WorkloadId& workload);

 private:
  Api api_;
  std::map<std::string, std::string> resources_;  // By version and kind.
};

}  // namespace berth::kubernetes
