#include "io/http.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <new>

#include "base/error.h"
#include "base/phrases.h"
#include "io/certificate_check.h"

namespace berth {
namespace {

using Kind = RemoteError::Kind;
using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;
using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

constexpr std::size_t kMostReplyMib = 256;  // After decompression.
constexpr std::string_view kLineEnds("\r\n\0", 3);

Url parse_url(const std::string& text) {
  Url url(curl_url(), curl_url_cleanup);
  if (text.find_first_of(kLineEnds) != std::string::npos ||
      curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK)
    url.reset();
  return url;
}

std::string part_of(const Url& url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url.get(), part, &text, 0) != CURLUE_OK) return {};
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

// For messages, so without the parts that could hold a secret.
std::string place_of(const HttpRequest& request) {
  const Url url = parse_url(request.url);
  if (!url) return request.method;
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT})
    curl_url_set(url.get(), part, nullptr, 0);
  return request.method + ' ' + part_of(url, CURLUPART_URL);
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return host.starts_with("127.");
  return host == "[::1]" || curl_strequal(host.c_str(), "localhost") != 0;
}

HeaderList header_list(const HttpRequest& request) {
  // Some servers never answer "Expect: 100-continue".
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : request.headers) {
    const std::string line = value.empty() ? name + ';' : fmt::format("{}: {}", name, value);
    if (line.find_first_of(kLineEnds) != std::string::npos)
      throw RemoteError(Kind::kRefused, place_of(request), "not sent, since a header holds a line break");
    if (!list || curl_slist_append(list.get(), line.c_str()) == nullptr) throw std::bad_alloc();
  }
  return list;
}

std::string_view without_spaces(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

// What has come of a reply so far.
struct Arrival {
  HttpReply reply;
  std::size_t bytes = 0;
  bool headers_ended = false;

  bool too_large() const { return bytes > kMostReplyMib << 20U; }

  void add_header(std::string_view line) {
    if (line.starts_with("HTTP/")) {
      const std::size_t reason = line.find(' ', line.find(' ') + 1);
      reply = {.reason = reason == std::string_view::npos ? "" : std::string(line.substr(reason + 1))};
      headers_ended = false;
    } else if (line.empty()) {
      headers_ended = true;
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      std::string name(line.substr(0, colon));
      for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
      reply.headers[name] = without_spaces(line.substr(colon + 1));
    }
  }
};

template <bool IsHeader>
std::size_t receive(const char* bytes, std::size_t /*one*/, std::size_t count, void* context) {
  auto& arrival = *static_cast<Arrival*>(context);
  arrival.bytes += count;
  if (arrival.too_large()) return CURL_WRITEFUNC_ERROR;
  if constexpr (IsHeader) {
    arrival.add_header(without_spaces({bytes, count}));
  } else {
    arrival.reply.body.append(bytes, count);
  }
  return count;
}

void set_method(CURL* curl, const HttpRequest& request) {
  if (request.method == "GET" && request.body.empty()) return;
  // libcurl sends a request again if a kept connection dies under it, which could repeat an action.
  curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method == "HEAD") {
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
  } else if (request.method != "DELETE" || !request.body.empty()) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
  }
}

void set_pem(CURL* curl, CURLoption option, std::string& pem) {
  curl_blob blob{.data = pem.data(), .len = pem.size(), .flags = CURL_BLOB_COPY};
  if (!pem.empty()) curl_easy_setopt(curl, option, &blob);
}

// libcurl checks a certificate against the address's host, so `name` takes that place. The result, which
// must outlive the call, still leads the connection to the host.
HeaderList expect_name(CURL* curl, const Url& url, const std::string& name) {
  const std::string route = fmt::format("::{}:", part_of(url, CURLUPART_HOST));
  HeaderList routes(curl_slist_append(nullptr, route.c_str()), curl_slist_free_all);
  if (!routes) throw std::bad_alloc();
  curl_url_set(url.get(), CURLUPART_HOST, name.c_str(), 0);
  curl_easy_setopt(curl, CURLOPT_URL, part_of(url, CURLUPART_URL).c_str());
  curl_easy_setopt(curl, CURLOPT_CONNECT_TO, routes.get());
  return routes;
}

}  // namespace

struct HttpClient::Handle {
  HttpSettings settings;
  CertificateCheck certificate;
  std::array<char, CURL_ERROR_SIZE> failure{};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl{nullptr, curl_easy_cleanup};

  void prepare();
  [[noreturn]] void fail(CURLcode code, const std::string& place) const;
};

void HttpClient::Handle::prepare() {
  curl_easy_reset(curl.get());
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, failure.data());
  curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl.get(), CURLOPT_DISALLOW_USERNAME_IN_URL, 1L);
  // HTTP/2 has no status line, which is where Proxmox explains a failure.
  curl_easy_setopt(curl.get(), CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(curl.get(), CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "berth");
  curl_easy_setopt(curl.get(), CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl.get(), CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  // Zero would mean no limit.
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT_MS, std::max<long>(settings.timeout_ms, 1));
  // Otherwise a name lookup that hangs is waited for beyond the limit.
  curl_easy_setopt(curl.get(), CURLOPT_QUICK_EXIT, 1L);
  if (!settings.ca_file.empty() || !settings.ca_pem.empty()) {
    curl_easy_setopt(curl.get(), CURLOPT_CAINFO,
                     settings.ca_pem.empty() ? settings.ca_file.c_str() : nullptr);
    curl_easy_setopt(curl.get(), CURLOPT_CAPATH, nullptr);
  }
  set_pem(curl.get(), CURLOPT_CAINFO_BLOB, settings.ca_pem);
  set_pem(curl.get(), CURLOPT_SSLCERT_BLOB, settings.certificate_pem);
  set_pem(curl.get(), CURLOPT_SSLKEY_BLOB, settings.key_pem);
  if (!settings.proxy.empty()) curl_easy_setopt(curl.get(), CURLOPT_PROXY, settings.proxy.c_str());
  certificate.attach_to(curl.get());
}

void HttpClient::Handle::fail(CURLcode code, const std::string& place) const {
  const std::string cause = failure.front() == '\0' ? curl_easy_strerror(code) : failure.data();
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    const std::string advice =
        certificate.pinned.empty()
            ? fmt::format("its certificate is not trusted ({}); set ca_file to its authority's", cause)
            : "its certificate is not the one that fingerprint names; find out why it changed";
    throw UntrustedCertificate(place,
                               fmt::format("{}, or, if the server itself shows the same, set fingerprint = "
                                           "\"{}\"",
                                           advice, certificate.seen),
                               certificate.seen);
  }
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      throw RemoteError(Kind::kUnreachable, place, "timed out after " + pause_text(settings.timeout_ms));
    case CURLE_SSL_CACERT_BADFILE:
      throw RemoteError(Kind::kDenied, place, "ca_file must hold certificates in PEM form: " + cause);
    case CURLE_SSL_CERTPROBLEM:
      throw RemoteError(Kind::kDenied, place, "the client certificate or its key cannot be used: " + cause);
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_BAD_CONTENT_ENCODING:
      throw RemoteError(Kind::kBroken, place, "its reply is not HTTP: " + cause);
    case CURLE_PARTIAL_FILE:
      throw RemoteError(Kind::kBroken, place, "its reply was cut off");
    case CURLE_GOT_NOTHING:
      throw RemoteError(Kind::kUnreachable, place, "it closed the connection without a reply");
    default:
      throw RemoteError(Kind::kUnreachable, place, "cannot be reached: " + cause);
  }
}

HttpClient::HttpClient(HttpSettings settings) : handle_(std::make_unique<Handle>()) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  handle_->curl.reset(curl_easy_init());
  ensure(started == CURLE_OK && handle_->curl, "libcurl starts");
  if (!settings.fingerprint.empty())
    handle_->certificate.pinned = canonical_fingerprint(settings.fingerprint);
  handle_->settings = std::move(settings);
}

HttpClient::HttpClient(HttpClient&& other) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&& other) noexcept = default;
HttpClient::~HttpClient() = default;

HttpReply HttpClient::send(const HttpRequest& request) {
  const std::string place = place_of(request);
  const Url url = parse_url(request.url);
  const std::string scheme = url ? part_of(url, CURLUPART_SCHEME) : "";
  if (scheme != "http" && scheme != "https")
    throw RemoteError(Kind::kRefused, place, "not sent, since the address is not a valid http or https one");
  const HeaderList headers = header_list(request);

  Arrival arrival;
  CURL* const curl = handle_->curl.get();
  handle_->prepare();
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  if (is_loopback(part_of(url, CURLUPART_HOST))) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  const std::string& name = handle_->settings.server_name;
  const HeaderList routes =
      name.empty() ? HeaderList(nullptr, curl_slist_free_all) : expect_name(curl, url, name);
  set_method(curl, request);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive<true>);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &arrival);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive<false>);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &arrival);

  const CURLcode code = curl_easy_perform(curl);
  if (arrival.too_large())
    throw RemoteError(Kind::kBroken, place,
                      fmt::format("its reply is over the limit of {} MiB", kMostReplyMib));
  if (code != CURLE_OK) handle_->fail(code, place);
  // libcurl takes a reply that ends within its headers for one with no body.
  if (!arrival.headers_ended) handle_->fail(CURLE_PARTIAL_FILE, place);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  arrival.reply.status = static_cast<int>(status);
  return std::move(arrival.reply);
}

RemoteError http_error(const HttpRequest& request, const HttpReply& reply, std::string_view detail) {
  constexpr std::size_t kLongestDetail = 600;
  const int hundreds = reply.status / 100;
  Kind kind = hundreds == 4 ? Kind::kRefused : Kind::kBroken;
  if (reply.status == 401 || reply.status == 403) kind = Kind::kDenied;

  std::string cause(without_spaces(fmt::format("answered {} {}", reply.status, reply.reason)));
  detail = without_spaces(detail);
  if (!detail.empty() && detail != reply.reason)
    cause +=
        fmt::format(": {}{}", detail.substr(0, kLongestDetail), detail.size() > kLongestDetail ? "..." : "");
  if (reply.status == 401) cause += "; check the credential's name and secret, and that it has not expired";
  if (hundreds == 3) cause += "; Berth follows no redirect, so give it the final address";
  return {kind, place_of(request), cause};
}

std::string url_escaped(std::string_view text) {
  if (text.empty()) return {};
  // As a segment of a path, these would lead elsewhere.
  if (text == "." || text == "..") return text == "." ? "%2E" : "%2E%2E";
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

std::string form_encoded(const HttpFields& fields) {
  std::string form;
  for (const auto& [name, value] : fields)
    form += fmt::format("{}{}={}", form.empty() ? "" : "&", url_escaped(name), url_escaped(value));
  return form;
}

}  // namespace berth
