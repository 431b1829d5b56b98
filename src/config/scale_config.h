// The part of berth.toml that is about services. docs/kubernetes.md lists its keys.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "control/services.h"
#include "io/page_server.h"
#include "platforms/kubernetes/autoscalers.h"

namespace berth {

struct ScaleConfig {
  std::shared_ptr<const JsonDocument> document;
  ConfigPlace place;
  kubernetes::Settings kubernetes;
  std::vector<ScaledService> services;  // At least one.
  Millis every_ms = 15 * kSecond;
  Millis expiry_ms = kMinute;           // Of a published count.
  std::optional<ListenAddress> listen;  // Present if anything is published.
  std::filesystem::path models;

  // Throws an InputError that lists the names.
  const ScaledService& service(const std::string& name) const;
  // It must not outlive the document.
  std::unique_ptr<ServiceMetrics> connect_metrics() const;
};

std::string_view service_mode_name(ServiceMode mode);

// Both throw InputError. The file need not have a platform for VMs.
ScaleConfig read_scale_config(JsonDocument document, const std::filesystem::path& folder);
ScaleConfig load_scale_config(const std::optional<std::filesystem::path>& given);

// What `berth scale init` writes.
struct ScaleStarter {
  std::string prometheus_url;
  std::filesystem::path kubeconfig;  // Empty to look for it again.
  std::string context;
  std::vector<kubernetes::DerivedService> services;  // Named, and with metrics.

  std::string text() const;
};

}  // namespace berth
