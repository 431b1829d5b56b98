// Serves routes over HTTP or HTTPS for as long as it lives, with a thread for each connection.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/serve/shared_records.h"
#include "config/listener_settings.h"
#include "server/route.h"

namespace berth::serve {

class HttpServer {
 public:
  using Log = std::function<void(const std::string&)>;  // Called from many threads.

  // `records` hold the tokens, and must outlive it. Throws an InputError if it cannot listen as asked.
  HttpServer(ListenerSettings settings, std::vector<Route> routes, SharedRecords& records, Log log);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  // Waits for the handlers that are running.
  ~HttpServer();

  // With the port that it took.
  const ListenAddress& address() const;
  // "https://berth.example:8470", by the first of its names if it has any.
  std::string url() const;

  // Takes a new certificate, names and limits. Throws an InputError, and changes nothing, if they are bad
  // or need a restart.
  void reload(ListenerSettings settings);

  // In Prometheus's text format.
  std::string metrics_page() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace berth::serve
