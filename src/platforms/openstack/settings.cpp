#include "platforms/openstack/settings.h"

#include <fmt/format.h>

#include <array>

#include "platforms/openstack/cloud_entry.h"

namespace berth::openstack {
namespace {

constexpr std::int64_t kLargestPage = 10'000;
constexpr auto kKeys =
    std::to_array<std::string_view>({"cloud", "clouds_file", "password_file", "password_env", "ca_file",
                                     "fingerprint", "timeout", "page_size"});

std::optional<std::string> auth(const CloudEntry& cloud, const std::string& key) {
  return cloud.text({"auth", key});
}

std::string json_member(std::string_view key, std::string_view text) {
  return fmt::format(R"("{}":{})", key, json_quoted(text));
}

// `owner` is "user" or "project".
std::string domain_of(const CloudEntry& cloud, const std::string& owner) {
  for (const std::string& prefix : {owner + "_domain_", std::string("domain_")}) {
    for (const char* key : {"id", "name"}) {
      if (const auto value = auth(cloud, prefix + key)) return json_member(key, *value);
    }
  }
  if (const auto id = cloud.text({"default_domain"})) return json_member("id", *id);
  cloud.fail(fmt::format("auth needs {0}_domain_name or {0}_domain_id", owner));
}

// The members by which Keystone finds a user or a project.
std::string reference_to(const CloudEntry& cloud, const std::string& owner, const std::string& name_key) {
  if (const auto id = auth(cloud, owner + "_id")) return json_member("id", *id);
  const auto name = auth(cloud, name_key);
  if (!name) cloud.fail(fmt::format("auth needs {} or {}_id", name_key, owner));
  return fmt::format(R"({},"domain":{{{}}})", json_member("name", *name), domain_of(cloud, owner));
}

std::string password_login(const CloudEntry& cloud, std::optional<std::string> password) {
  if (!password) password = auth(cloud, "password");
  if (!password) {
    cloud.fail(
        "auth has no password; put it there or in secure.yaml, or give password_file or password_env in "
        "[openstack]");
  }
  const std::string user = reference_to(cloud, "user", "username");
  const std::string project = reference_to(cloud, "project", "project_name");
  return fmt::format(R"({{"auth":{{"identity":{{"methods":["password"],"password":{{"user":{{{},{}}}}}}},)"
                     R"("scope":{{"project":{{{}}}}}}}}})",
                     user, json_member("password", *password), project);
}

// It carries its own project, and Keystone refuses a scope beside it.
std::string application_login(const CloudEntry& cloud) {
  const auto secret = auth(cloud, "application_credential_secret");
  const auto id = auth(cloud, "application_credential_id");
  const auto name = auth(cloud, "application_credential_name");
  if (!secret) cloud.fail("auth needs application_credential_secret, there or in secure.yaml");
  std::string which;
  if (id) {
    which = json_member("id", *id);
  } else if (name) {
    which = fmt::format(R"({},"user":{{{}}})", json_member("name", *name),
                        reference_to(cloud, "user", "username"));
  } else {
    cloud.fail("auth needs application_credential_id or application_credential_name");
  }
  return fmt::format(R"({{"auth":{{"identity":{{"methods":["application_credential"],)"
                     R"("application_credential":{{{},{}}}}}}}}})",
                     which, json_member("secret", *secret));
}

std::string login_body(const CloudEntry& cloud, const JsonObject& table, const ConfigPlace& place) {
  const std::string type =
      cloud.text({"auth_type"})
          .value_or(auth(cloud, "application_credential_secret") ? "v3applicationcredential" : "password");
  if (type == "v3applicationcredential") return application_login(cloud);
  if (type != "password" && type != "v3password")
    cloud.fail("auth_type must be password or v3applicationcredential; Berth knows no other");
  return password_login(cloud, read_secret(table, "password", place));
}

HttpSettings http_settings(const CloudEntry& cloud, const JsonObject& table, const ConfigPlace& place) {
  if (cloud.text({"cert"})) cloud.fail("has a client certificate in cert, which Berth cannot present");
  HttpSettings http = read_http_settings(table, place);
  if (!http.ca_file.empty() || !http.fingerprint.empty()) return http;
  if (!cloud.flag("verify").value_or(true) || cloud.flag("insecure").value_or(false)) {
    cloud.fail(
        "turns off the check of certificates, which Berth always makes; name the cloud's authority as cacert "
        "in its place, or give ca_file or fingerprint in [openstack]");
  }
  http.ca_file = cloud.path("cacert").value_or("");
  std::error_code unreadable;
  if (!http.ca_file.empty() && !std::filesystem::is_regular_file(http.ca_file, unreadable))
    cloud.fail("cacert names no file");
  return http;
}

std::string interface_of(const CloudEntry& cloud) {
  std::string name = cloud.text({"interface"}).value_or(cloud.text({"endpoint_type"}).value_or("public"));
  if (name.ends_with("URL")) name.erase(name.rfind("URL"));
  if (name != "public" && name != "internal" && name != "admin")
    cloud.fail("interface must be public, internal or admin");
  return name;
}

}  // namespace

Settings read_settings(const JsonValue& table, const ConfigPlace& place) {
  const JsonObject keys(table, kKeys);
  const CloudEntry cloud(keys, place);
  const auto url = cloud.url({"auth", "auth_url"});
  if (!url) cloud.fail("auth needs auth_url");
  if (url->ends_with("/v2.0")) cloud.fail("auth_url is for Keystone's version 2, and Berth needs version 3");

  Settings settings{.auth_url = url->ends_with("/v3") ? *url : *url + "/v3",
                    .login_body = login_body(cloud, keys, place),
                    .region = cloud.text({"region_name"}).value_or(""),
                    .interface = interface_of(cloud),
                    .http = http_settings(cloud, keys, place)};
  for (const std::string type : {"compute", "placement"}) {
    if (const auto given = cloud.url({type + "_endpoint_override"}))
      settings.endpoint_overrides[type] = *given;
  }
  if (const auto size = keys.find("page_size")) settings.page_size = size->whole_number(1, kLargestPage);
  return settings;
}

}  // namespace berth::openstack
