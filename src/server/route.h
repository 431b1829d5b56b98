// A request and its answer, apart from how they travel.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "formats/json/document.h"

namespace berth::serve {

// Each allows what those before it do. A viewer needs a token only off loopback.
enum class Clearance : std::uint8_t { kAnyone, kViewer, kOperator };

struct Caller {
  std::string name;  // Of its token. Empty without one.
  Clearance clearance = Clearance::kAnyone;
};

struct Request {
  Caller caller;
  std::map<std::string, std::string, std::less<>> path;   // What stood for each {name}, decoded.
  std::map<std::string, std::string, std::less<>> query;  // Decoded. Only the route's own keys.
  std::string body;

  // Each throws an InputError that names the parameter.
  std::optional<std::string> text(std::string_view key) const;
  std::optional<std::int64_t> whole_number(std::string_view key, std::int64_t least, std::int64_t most) const;
  std::optional<std::int64_t> duration(std::string_view key) const;
  // Within the server's limit of nesting. No body counts as an empty object.
  JsonDocument json() const;
};

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::vector<std::pair<std::string, std::string>> headers;
};

// For a handler to throw. The server also answers 400 to an InputError, 409 to Blocked, 502 to a
// RemoteError and 503 to a StorageError, each as {"error": "..."}.
class HttpFailure : public std::runtime_error {
 public:
  HttpFailure(int status, const std::string& message) : runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

struct Route {
  std::string method;
  std::string pattern;  // As in the OpenAPI document: "/v1/plans/{id}".
  Clearance needs = Clearance::kViewer;
  std::vector<std::string> query_keys;  // Any other is refused.
  // Called from many threads at once. A slow one holds up no other.
  std::function<Response(const Request&)> handle;
};

}  // namespace berth::serve
