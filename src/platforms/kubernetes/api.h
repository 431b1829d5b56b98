// Calls to the API server, with credentials that may change while Berth runs.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "platforms/kubernetes/kubeconfig.h"
#include "platforms/reply_fields.h"

namespace berth::kubernetes {

struct Credential {
  std::string authorization;
  std::string certificate_pem;
  std::string key_pem;

  bool operator==(const Credential&) const = default;
};

// Shared by all threads, so that a plugin runs once for them all.
class Login {
 public:
  // Throws InputError. Nothing is contacted or run until first use.
  explicit Login(Settings settings);

  // As it was at the start. The server and the context never change.
  const Access& access() const { return first_; }
  // Files are read afresh each time. Throws a RemoteError.
  Credential credential();
  // The server no longer takes `used`, so the kubeconfig is read again and any plugin run again.
  void reject(const Credential& used);

 private:
  Credential from_files();
  Credential from_plugin(const Plugin& plugin);

  Settings settings_;
  Access first_;
  std::mutex mutex_;
  Access latest_;
  Credential last_;
  Millis plugin_due_ = 0;
  Millis rejected_at_ = 0;
  std::optional<std::string> plugin_failure_;
};

// For one thread at a time. Every failure is a RemoteError.
class Api {
 public:
  using Reader = std::function<void(const JsonValue&)>;

  explicit Api(std::shared_ptr<Login> login) : login_(std::move(login)) {}

  void get(const std::string& path, const Reader& read);
  // Reads each item, a page at a time.
  void list(const std::string& path, const HttpFields& query, const Reader& read);
  // Returns false on a conflict.
  bool patch(const std::string& path, const std::string& body);

 private:
  HttpReply send(const HttpRequest& request);
  HttpReply send_as(HttpRequest request, const Credential& credential);

  std::shared_ptr<Login> login_;
  std::optional<HttpClient> http_;
  Credential connected_as_;
};

// The server leaves a count out where it is zero.
std::optional<int> count_at(const JsonValue& object, KeyPath keys);
// Of its status.
std::optional<JsonValue> condition_of(const JsonValue& object, std::string_view type);

}  // namespace berth::kubernetes
