#include "platforms/kubernetes/kubeconfig.h"

#include <fmt/format.h>

#include <array>

#include "formats/files/input_file.h"
#include "formats/text.h"
#include "io/basic_auth.h"
#include "platforms/local_lookups.h"
#include "platforms/words.h"
#include "platforms/yaml_file.h"

namespace berth::kubernetes {
namespace {

using Path = std::filesystem::path;

constexpr std::size_t kMostBytes = std::size_t{8} << 20U;
constexpr const char* kPodAccount = "/var/run/secrets/kubernetes.io/serviceaccount";

// A cluster, user or context.
struct Entry {
  YamlFile file;
  YamlFile::Keys keys;
  std::string title;

  YamlFile::Keys at(const std::string& key) const {
    YamlFile::Keys longer = keys;
    longer.push_back(key);
    return longer;
  }
  bool has(const std::string& key) const { return file.has(at(key)); }
  std::string text(const std::string& key) const { return file.text(at(key)).value_or(""); }
  bool flag(const std::string& key) const { return lower_case(text(key)) == "true"; }
  Entry inner(YamlFile::Keys inner_keys) const { return {file, std::move(inner_keys), title}; }
  std::vector<std::string> texts(const std::string& key) const {
    std::vector<std::string> all;
    for (const YamlFile::Keys& item : file.items(at(key))) all.push_back(file.text(item).value_or(""));
    return all;
  }
  // Relative to the kubeconfig that holds it.
  Path path(const std::string& key) const {
    return text(key).empty() ? Path() : std::filesystem::absolute(file.path()).parent_path() / text(key);
  }
  // KEY-data comes before the file that KEY names.
  Material material(const std::string& key) const {
    const std::optional<std::string> data = base64_decoded(text(key + "-data"));
    if (!data) fail(key + "-data is not Base64");
    return data->empty() ? Material{.file = path(key)} : Material{.data = *data};
  }
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(file.path().string(), title + ": " + cause);
  }
};

// Of several files, the first that has a name or a current context decides.
class Kubeconfig {
 public:
  explicit Kubeconfig(const std::vector<Path>& paths) {
    for (const Path& path : paths) {
      files_.emplace_back(path, kMostBytes);
      place_ += (place_.empty() ? "" : ":") + path.string();
    }
  }

  std::string current_context() const {
    for (const YamlFile& file : files_) {
      if (const auto name = file.text({"current-context"})) return *name;
    }
    throw InputError(place_, "has no current-context; name a context");
  }

  Entry entry(const std::string& noun, const std::string& name) const {
    for (const YamlFile& file : files_) {
      for (const YamlFile::Keys& keys : file.items({noun + 's'})) {
        const Entry named{file, keys, noun + ' ' + in_quotes(name)};
        if (named.text("name") == name) return named.inner(named.at(noun));
      }
    }
    throw InputError(place_, fmt::format("has no {} {}", noun, in_quotes(name)));
  }

 private:
  std::vector<YamlFile> files_;
  std::string place_;
};

std::vector<Path> kubeconfig_paths(const Settings& settings) {
  if (!settings.kubeconfig.empty()) return {settings.kubeconfig};
  std::vector<Path> paths;
  const std::string listed = environment_variable("KUBECONFIG");
  for (const std::string& path : split(listed, ":")) {
    if (is_there(path)) paths.emplace_back(path);
  }
  // Going on to the next place could reach another cluster.
  if (!listed.empty() && paths.empty()) throw InputError("KUBECONFIG", "names no file that exists");
  const Path usual = Path(environment_variable("HOME")) / ".kube/config";
  if (paths.empty() && usual.is_absolute() && is_there(usual)) paths.push_back(usual);
  return paths;
}

bool has_own_trust(const HttpSettings& http) { return !http.ca_file.empty() || !http.fingerprint.empty(); }

void read_cluster(const Entry& cluster, Access& access) {
  access.url = cluster.text("server");
  if (access.url.empty()) cluster.fail("has no server");
  if (access.url.find('@') != std::string::npos) cluster.fail("its server must not hold a user or password");
  if (access.url.find("://") == std::string::npos) access.url.insert(0, "https://");
  access.url.erase(access.url.find_last_not_of('/') + 1);
  access.http.server_name = cluster.text("tls-server-name");
  access.http.proxy = cluster.text("proxy-url");
  if (has_own_trust(access.http)) return;
  if (cluster.flag("insecure-skip-tls-verify"))
    cluster.fail("Berth does not skip verifying a server; set ca_file or fingerprint in [kubernetes]");
  access.http.ca_pem = cluster.material("certificate-authority").read();
}

std::string cluster_json(const Access& access) {
  const std::string authority = Material{access.http.ca_pem, access.http.ca_file}.read();
  std::string json = fmt::format(R"("server": {})", json_quoted(access.url));
  for (const auto& [key, value] : HttpFields{{"certificate-authority-data", base64_encoded(authority)},
                                             {"tls-server-name", access.http.server_name},
                                             {"proxy-url", access.http.proxy}}) {
    if (!value.empty()) json += fmt::format(R"(, "{}": {})", key, json_quoted(value));
  }
  return '{' + json + '}';
}

Plugin read_plugin(const Entry& exec, const Access& access) {
  Plugin plugin{.words = exec.texts("args"),
                .api_version = exec.text("apiVersion"),
                .install_hint = exec.text("installHint")};
  const std::string command = exec.text("command");
  if (command.empty() || plugin.api_version.empty()) exec.fail("exec needs a command and an apiVersion");
  if (exec.text("interactiveMode") == "Always")
    exec.fail("its credential plugin needs a terminal, which Berth does not give it");
  const bool is_on_path = command.find('/') == std::string::npos;
  plugin.words.insert(plugin.words.begin(), is_on_path ? command : exec.path("command").string());
  for (const YamlFile::Keys& keys : exec.file.items(exec.at("env")))
    plugin.environment[exec.inner(keys).text("name")] = exec.inner(keys).text("value");
  plugin.environment["KUBERNETES_EXEC_INFO"] =
      fmt::format(R"({{"apiVersion": {}, "kind": "ExecCredential", "spec": {{"interactive": false{}}}}})",
                  json_quoted(plugin.api_version),
                  exec.flag("provideClusterInfo") ? R"(, "cluster": )" + cluster_json(access) : "");
  return plugin;
}

void read_user(const Entry& user, Access& access) {
  if (user.has("auth-provider")) user.fail("auth-provider is not supported; use an exec plugin or a token");
  if (user.has("as-user-extra")) user.fail("as-user-extra is not supported");
  access.token = {.data = user.text("token"), .file = user.path("tokenFile")};
  access.certificate = user.material("client-certificate");
  access.key = user.material("client-key");
  if (access.certificate.read().empty() != access.key.read().empty())
    user.fail("needs a client certificate together with its key");
  if (user.has("username"))
    access.basic_authorization = basic_authorization(user.text("username"), user.text("password"));
  if (user.has("exec")) access.plugin = read_plugin(user.inner(user.at("exec")), access);
  if (!user.text("as").empty()) access.headers.emplace_back("Impersonate-User", user.text("as"));
  if (!user.text("as-uid").empty()) access.headers.emplace_back("Impersonate-Uid", user.text("as-uid"));
  for (const std::string& group : user.texts("as-groups"))
    access.headers.emplace_back("Impersonate-Group", group);
}

Access from_kubeconfig(const Kubeconfig& kubeconfig, const Settings& settings) {
  Access access{.context = settings.context.empty() ? kubeconfig.current_context() : settings.context,
                .http = settings.http};
  const Entry context = kubeconfig.entry("context", access.context);
  if (!context.text("namespace").empty()) access.space = context.text("namespace");
  read_cluster(kubeconfig.entry("cluster", context.text("cluster")), access);
  // As with kubectl, no credential travels in the clear. 'kubectl proxy' needs none.
  if (!context.text("user").empty() && access.url.starts_with("https://"))
    read_user(kubeconfig.entry("user", context.text("user")), access);
  return access;
}

Access from_service_account(const Settings& settings) {
  const std::string host = environment_variable("KUBERNETES_SERVICE_HOST");
  const std::string port = environment_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) {
    throw InputError(settings.service_account.empty()
                         ? "there is no kubeconfig in KUBECONFIG or ~/.kube/config, and this is not a pod"
                         : "a service account needs KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT");
  }
  const Path folder = settings.service_account.empty() ? kPodAccount : settings.service_account;
  const bool is_ipv6 = host.find(':') != std::string::npos;
  Access access{.url = fmt::format("https://{}:{}", is_ipv6 ? '[' + host + ']' : host, port),
                .http = settings.http,
                .token = {.file = folder / "token"}};
  if (!has_own_trust(access.http)) access.http.ca_pem = Material{.file = folder / "ca.crt"}.read();
  if (is_there(folder / "namespace")) access.space = Material{.file = folder / "namespace"}.read();
  return access;
}

}  // namespace

std::string Material::read() const {
  std::string text = file.empty() ? data : std::string(without_mark(read_bytes(file, kMostBytes)));
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  return text;
}

Settings read_settings(const JsonValue& table, const ConfigPlace& place) {
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"kubeconfig", "context", "service_account", "ca_file", "fingerprint", "timeout"});
  const JsonObject object(table, kKeys);
  Settings settings{.http = read_http_settings(object, place)};
  if (const auto path = object.find("kubeconfig")) settings.kubeconfig = place.resolve(*path);
  if (const auto context = object.find("context")) settings.context = context->name();
  if (const auto folder = object.find("service_account")) {
    if (!settings.kubeconfig.empty() || !settings.context.empty())
      folder->fail("cannot go with a kubeconfig or a context");
    settings.service_account = place.resolve(*folder);
  }
  return settings;
}

Access find_access(const Settings& settings) {
  const std::vector<Path> paths =
      settings.service_account.empty() ? kubeconfig_paths(settings) : std::vector<Path>();
  if (paths.empty() && !settings.context.empty()) {
    throw InputError(fmt::format("there is no kubeconfig in KUBECONFIG or ~/.kube/config for the context {}",
                                 in_quotes(settings.context)));
  }
  Access access =
      paths.empty() ? from_service_account(settings) : from_kubeconfig(Kubeconfig(paths), settings);
  access.token.read();
  return access;
}

}  // namespace berth::kubernetes
