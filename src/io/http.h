// HTTP calls that always have a time limit, verify TLS, and follow no redirect.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/remote_error.h"
#include "base/units.h"

namespace berth {

struct HttpSettings {
  std::filesystem::path ca_file;  // Empty for the system's authorities.
  std::string fingerprint;  // The SHA-256 of the server's certificate, in hex. It replaces the authorities.
  Millis timeout_ms = 30 * kSecond;
  std::string ca_pem;           // The authorities themselves, in place of `ca_file`.
  std::string certificate_pem;  // The client's own, if the server asks for one.
  std::string key_pem;
  std::string server_name;  // Expected in the server's certificate, if not the address's host.
  std::string proxy;        // Empty to go by the environment.
};

using HttpFields = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  HttpFields headers;
  std::string body;
};

struct HttpReply {
  int status = 0;
  std::string reason;                          // From the status line.
  std::map<std::string, std::string> headers;  // Names are in lower case.
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
};

// The server's certificate was not accepted, so nothing was sent to it.
class UntrustedCertificate : public RemoteError {
 public:
  UntrustedCertificate(const std::string& place, const std::string& cause, std::string fingerprint)
      : RemoteError(Kind::kDenied, place, cause), fingerprint_(std::move(fingerprint)) {}

  const std::string& fingerprint() const { return fingerprint_; }

 private:
  std::string fingerprint_;
};

// As "AB:CD:...", from 64 hex digits in any case, with or without colons. Otherwise an InputError.
std::string canonical_fingerprint(std::string_view text);

// Keeps its connections open. For one thread at a time.
class HttpClient {
 public:
  explicit HttpClient(HttpSettings settings);
  HttpClient(HttpClient&& other) noexcept;
  HttpClient& operator=(HttpClient&& other) noexcept;
  ~HttpClient();

  // Returns a whole reply of any status. Otherwise throws a RemoteError. Only a GET is ever sent twice.
  HttpReply send(const HttpRequest& request);

 private:
  struct Handle;
  std::unique_ptr<Handle> handle_;
};

// The error for a reply that is not ok: denied for 401 and 403, refused for another 4xx, else broken.
// `detail` is the server's own explanation.
RemoteError http_error(const HttpRequest& request, const HttpReply& reply, std::string_view detail = {});

// For one segment of a path, or one value.
std::string url_escaped(std::string_view text);
// For a query, or the body of a form.
std::string form_encoded(const HttpFields& fields);

}  // namespace berth
