#include "platforms/kubernetes/api.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "formats/text.h"
#include "io/clock.h"
#include "io/subprocess.h"

namespace berth::kubernetes {
namespace {

using Kind = RemoteError::Kind;

constexpr int kPageSize = 500;
constexpr int kMostPages = 200;
constexpr Millis kExpiryMargin = 30 * kSecond;
// With many services, each call would otherwise run a plugin that fails, or whose credential is refused.
constexpr Millis kPluginPause = 2 * kSecond;

// Unlike JsonValue::text, it takes a long token or certificate, and never quotes it.
std::string secret_at(const JsonDocument& document, std::string_view key) {
  for (std::uint32_t index = 1; index < document.nodes.size(); ++index) {
    const JsonNode& node = document.nodes[index];
    if (node.kind != JsonKind::kText || node.parent == 0 || document.nodes[node.parent].parent != 0) continue;
    if (document.nodes[node.parent].kind != JsonKind::kObject) continue;
    if (JsonValue(document, node.parent).key() == "status" && JsonValue(document, index).key() == key)
      return document.letters.substr(node.text.start, node.text.size);
  }
  return {};
}

struct Issued {
  Credential credential;
  Millis expires = kNever;
};

std::optional<Issued> read_issued(const std::string& printed, const std::string& api_version) {
  try {
    const JsonDocument document = parse_json(printed, "", "");
    const JsonValue root(document);
    if (text_at(root, "apiVersion") != api_version) return std::nullopt;
    const std::string token = secret_at(document, "token");
    Issued issued{.credential = {.authorization = token.empty() ? "" : "Bearer " + token,
                                 .certificate_pem = secret_at(document, "clientCertificateData"),
                                 .key_pem = secret_at(document, "clientKeyData")}};
    const Credential& given = issued.credential;
    if (given == Credential() || given.certificate_pem.empty() != given.key_pem.empty()) return std::nullopt;
    if (const auto expiry = find_at(root, {"status", "expirationTimestamp"})) issued.expires = expiry->time();
    return issued;
  } catch (const InputError&) {
    // The parser's words could quote the credential.
    return std::nullopt;
  }
}

Issued run_plugin(const Plugin& plugin, Millis timeout_ms) {
  const std::string& program = plugin.words.front();
  ProgramResult result;
  try {
    result = run_process(plugin.words, plugin.environment, timeout_ms);
  } catch (const RemoteError& error) {
    if (plugin.install_hint.empty() || error.kind() != Kind::kRefused) throw;
    throw RemoteError(Kind::kDenied, error.what(), plugin.install_hint);
  }
  if (result.status != 0) {
    constexpr std::size_t kLongest = 300;
    result.err.erase(result.err.find_last_not_of("\r\n") + 1);
    throw RemoteError(
        Kind::kDenied, program,
        fmt::format("exited with status {}: {}", result.status, result.err.substr(0, kLongest)));
  }
  if (const auto issued = read_issued(result.out, plugin.api_version)) return *issued;
  throw RemoteError(Kind::kDenied, program,
                    "printed no ExecCredential of " + plugin.api_version + " with a token or a certificate");
}

std::string explanation(const JsonValue& status) { return text_at(status, "message"); }

}  // namespace

Login::Login(Settings settings)
    : settings_(std::move(settings)), first_(find_access(settings_)), latest_(first_) {
  // Switching kubectl to another context must not take Berth along.
  settings_.context = first_.context;
}

Credential Login::credential() {
  const std::scoped_lock lock(mutex_);
  const bool has_token = !latest_.token.data.empty() || !latest_.token.file.empty();
  last_ = latest_.plugin && !has_token ? from_plugin(*latest_.plugin) : from_files();
  return last_;
}

Credential Login::from_files() {
  try {
    const std::string token = latest_.token.read();
    const Credential found{.authorization = token.empty() ? latest_.basic_authorization : "Bearer " + token,
                           .certificate_pem = latest_.certificate.read(),
                           .key_pem = latest_.key.read()};
    // A file may be empty, or gone, for a moment while it is replaced.
    return found == Credential() ? last_ : found;
  } catch (const InputError& error) {
    if (last_ != Credential()) return last_;
    throw RemoteError(Kind::kDenied, first_.url, error.what());
  }
}

Credential Login::from_plugin(const Plugin& plugin) {
  if (wall_clock() >= plugin_due_) {
    try {
      const Issued issued = run_plugin(plugin, settings_.http.timeout_ms);
      plugin_due_ = std::max(issued.expires - kExpiryMargin, wall_clock() + kPluginPause);
      plugin_failure_.reset();
      return issued.credential;
    } catch (const RemoteError& error) {
      plugin_due_ = wall_clock() + kPluginPause;
      plugin_failure_ = error.what();
    }
  }
  if (plugin_failure_) throw RemoteError(Kind::kDenied, "the credential plugin", *plugin_failure_);
  return last_;
}

void Login::reject(const Credential& used) {
  const std::scoped_lock lock(mutex_);
  if (used != last_ || wall_clock() < rejected_at_ + kPluginPause) return;
  rejected_at_ = wall_clock();
  plugin_due_ = 0;
  try {
    Access again = find_access(settings_);
    // Another server's credential must not be shown to this one.
    if (again.url == first_.url) latest_ = std::move(again);
  } catch (const InputError&) {
    // The caller reports the server's refusal, and the next one tries the file again.
    return;
  }
}

HttpReply Api::send_as(HttpRequest request, const Credential& credential) {
  // A kept connection would go on showing the old certificate.
  if (!http_ || credential.certificate_pem != connected_as_.certificate_pem ||
      credential.key_pem != connected_as_.key_pem) {
    HttpSettings settings = login_->access().http;
    settings.certificate_pem = credential.certificate_pem;
    settings.key_pem = credential.key_pem;
    http_.emplace(std::move(settings));
    connected_as_ = credential;
  }
  const HttpFields& impersonation = login_->access().headers;
  request.headers.insert(request.headers.end(), impersonation.begin(), impersonation.end());
  request.headers.emplace_back("Accept", "application/json");
  if (!credential.authorization.empty())
    request.headers.emplace_back("Authorization", credential.authorization);
  return http_->send(request);
}

HttpReply Api::send(const HttpRequest& request) {
  const Credential used = login_->credential();
  HttpReply reply = send_as(request, used);
  if (reply.status != 401) return reply;
  login_->reject(used);
  const Credential renewed = login_->credential();
  return renewed == used ? reply : send_as(request, renewed);
}

void Api::get(const std::string& path, const Reader& read) {
  const HttpRequest request{.url = login_->access().url + path};
  const HttpReply reply = send(request);
  if (!reply.ok()) throw explained_error(request, reply, explanation);
  read_reply(reply.body, request.url.substr(0, request.url.find('?')), read);
}

void Api::list(const std::string& path, const HttpFields& query, const Reader& read) {
  std::string next;
  for (int page = 0; page < kMostPages; ++page) {
    HttpFields fields = query;
    fields.emplace_back("limit", std::to_string(kPageSize));
    if (!next.empty()) fields.emplace_back("continue", next);
    get(path + '?' + form_encoded(fields), [&](const JsonValue& root) {
      // Any other object would pass for an empty list.
      if (!text_at(root, "kind").ends_with("List")) root.fail("is not a list");
      for (const JsonValue& item : items_at(root, {"items"})) read(item);
      next = text_at(root, {"metadata", "continue"});
    });
    if (next.empty()) return;
  }
  throw RemoteError(Kind::kBroken, login_->access().url + path,
                    fmt::format("the list is over the limit of {} pages", kMostPages));
}

bool Api::patch(const std::string& path, const std::string& body) {
  const HttpRequest request{.method = "PATCH",
                            .url = login_->access().url + path + "?fieldManager=berth",
                            .headers = {{"Content-Type", "application/merge-patch+json"}},
                            .body = body};
  const HttpReply reply = send(request);
  if (!reply.ok() && reply.status != 409) throw explained_error(request, reply, explanation);
  return reply.ok();
}

std::optional<int> count_at(const JsonValue& object, KeyPath keys) {
  const std::optional<JsonValue> value = find_at(object, keys);
  if (!value) return std::nullopt;
  return static_cast<int>(value->whole_number(0, std::numeric_limits<int>::max()));
}

std::optional<JsonValue> condition_of(const JsonValue& object, std::string_view type) {
  for (const JsonValue& condition : items_at(object, {"status", "conditions"})) {
    if (text_at(condition, "type") == type) return condition;
  }
  return std::nullopt;
}

}  // namespace berth::kubernetes
