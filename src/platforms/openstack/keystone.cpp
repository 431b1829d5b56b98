#include "platforms/openstack/keystone.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/phrases.h"
#include "formats/text.h"
#include "io/clock.h"
#include "platforms/reply_fields.h"

namespace berth::openstack {
namespace {

std::vector<Endpoint> read_catalog(const JsonValue& services) {
  std::vector<Endpoint> catalog;
  for (const JsonValue& service : services.items()) {
    for (const JsonValue& endpoint : member(service, "endpoints").items()) {
      catalog.push_back({.type = text_at(service, "type"),
                         .interface = text_at(endpoint, "interface"),
                         .region = text_at(endpoint, "region_id"),
                         .url = text_at(endpoint, "url")});
    }
  }
  return catalog;
}

}  // namespace

bool Login::is_admin() const { return std::ranges::count(roles, "admin") > 0; }

Login log_in(HttpClient& client, const Settings& settings) {
  const HttpRequest request{.method = "POST",
                            .url = settings.auth_url + "/auth/tokens",
                            .headers = {{"Content-Type", "application/json"}},
                            .body = settings.login_body};
  const Millis asked_at = wall_clock();
  HttpReply reply = client.send(request);
  if (reply.status == 401)
    throw http_error(request, reply, "Keystone does not accept the credential in clouds.yaml");
  // Keystone's complaints about a request may quote it, secret and all.
  if (!reply.ok()) throw http_error(request, reply);

  return read_reply(reply.body, request.url, [&](const JsonValue& root) {
    const JsonValue token = member(root, "token");
    // Both times are by Keystone's clock, which may differ from this one.
    const Millis life = member(token, "expires_at").time() - member(token, "issued_at").time();
    Login login{.token = reply.headers["x-subject-token"],
                .renew_at = asked_at + life * 3 / 4,
                .user_id = member(member(token, "user"), "id").name(),
                .project_id = member(member(token, "project"), "id").name(),
                .catalog = read_catalog(member(token, "catalog"))};
    if (login.token.empty()) root.fail("came without a token");
    for (const JsonValue& role : member(token, "roles").items())
      login.roles.push_back(lower_case(member(role, "name").text()));
    return login;
  });
}

std::string endpoint_url(const Login& login, const Settings& settings, const std::string& type) {
  if (settings.endpoint_overrides.contains(type)) return settings.endpoint_overrides.at(type);
  const auto refusal = [&](const std::string& cause) {
    return RemoteError(RemoteError::Kind::kRefused, settings.auth_url, "the catalog " + cause);
  };

  std::set<std::string> urls;
  std::vector<std::string> offered;
  for (const Endpoint& endpoint : login.catalog) {
    if (endpoint.type != type) continue;
    offered.push_back(endpoint.interface + " in " + in_quotes(endpoint.region));
    if (endpoint.interface == settings.interface &&
        (settings.region.empty() || endpoint.region == settings.region)) {
      urls.insert(endpoint.url.substr(0, endpoint.url.find_last_not_of('/') + 1));
    }
  }
  if (offered.empty()) throw refusal("has no " + type + " service");
  if (urls.size() != 1) {
    throw refusal(fmt::format("offers {} as {}; choose one by interface and region_name in clouds.yaml", type,
                              list_text(offered)));
  }
  const std::string& url = *urls.begin();
  if (settings.auth_url.starts_with("https:") && !url.starts_with("https:")) {
    throw refusal(
        fmt::format("gives {} for {}, which would expose the token; if that is meant, name it as "
                    "{}_endpoint_override in clouds.yaml",
                    in_quotes(url), type, type));
  }
  return url;
}

}  // namespace berth::openstack
