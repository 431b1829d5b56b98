// Posts each alert's beginning and end. Every address has a thread, so a slow one holds nothing else up.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/serve_config.h"
#include "store/alerts.h"

namespace berth::serve {

class Webhooks {
 public:
  Webhooks(const std::vector<WebhookSettings>& webhooks, const std::function<void(const std::string&)>& log);
  Webhooks(const Webhooks&) = delete;
  Webhooks& operator=(const Webhooks&) = delete;
  // What has not been sent is dropped.
  ~Webhooks();

  // Any thread may call it. It does not block.
  void announce(const Alert& alert, bool began);

 private:
  class Courier;
  std::vector<std::unique_ptr<Courier>> couriers_;
};

}  // namespace berth::serve
