// The loops, the listener and the webhooks together, for as long as it lives.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "app/serve/supervisor.h"
#include "app/serve/webhooks.h"
#include "config/serve_config.h"
#include "server/http/http_server.h"

namespace berth::serve {

class RunningService {
 public:
  using Log = std::function<void(const std::string&)>;  // Called from many threads.

  // Throws an InputError, before any loop has begun, if it cannot listen or open the records.
  RunningService(const ServeConfig& config, Estate estate, Log log);

  // Throws an InputError, and changes nothing, if the new configuration needs a restart.
  void reload(const ServeConfig& config, Estate estate);

  // For the metrics, since a refusal is otherwise seen only in the log.
  void note_reload(bool succeeded) { reloaded_ = succeeded; }

  std::string url() const { return listener_.url(); }
  SharedRecords& records() const { return supervisor_.records(); }

 private:
  std::vector<Route> routes();

  Log log_;
  StatePlace state_;
  std::atomic<std::shared_ptr<Webhooks>> webhooks_;
  Supervisor supervisor_;
  std::atomic<bool> reloaded_ = true;
  std::atomic<bool> listens_ = false;
  HttpServer listener_;
};

}  // namespace berth::serve
