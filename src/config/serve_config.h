// The [serve] table, and the files that it names. docs/service.md lists its keys.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/config.h"
#include "config/listener_settings.h"
#include "config/loop_settings.h"
#include "io/http.h"
#include "store/alerts.h"

namespace berth::serve {

struct WebhookSettings {
  std::string url;  // A secret, since chat services put theirs in it.
  std::optional<std::string> token;
  HttpSettings http;
  Alert::Severity least = Alert::Severity::kInfo;
};

struct ServedCluster {
  Config config;
  LoopSettings settings;
};

struct ServeConfig {
  std::filesystem::path file;
  StatePlace state;
  ListenerSettings listener;
  std::string url;  // May be empty.
  std::vector<WebhookSettings> webhooks;
  std::vector<ServedCluster> clusters;
  LoopSettings settings;  // The main file's, which the services go by.
};

// The file that `find_config` finds. Throws InputError.
ServeConfig load_serve_config(const std::optional<std::filesystem::path>& given);

}  // namespace berth::serve
