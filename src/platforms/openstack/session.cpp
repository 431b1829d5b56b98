#include "platforms/openstack/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <charconv>

#include "base/parallel.h"
#include "formats/text.h"
#include "formats/values.h"
#include "io/clock.h"
#include "platforms/reply_fields.h"

namespace berth::openstack {
namespace {

constexpr const char* kPlacementVersion = "1.18";  // Nested providers, and listing them by trait.
constexpr std::size_t kConnections = 8;

// From "Tue, 13 Feb 2024 09:30:00 GMT".
std::optional<Millis> date_of(const HttpReply& reply) {
  const auto header = reply.headers.find("date");
  if (header == reply.headers.end() || !header->second.ends_with(" GMT")) return std::nullopt;
  const std::string date = header->second.substr(0, header->second.rfind(' '));
  try {
    return parse_time(date.substr(date.find(' ') + 1));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Placement begins with a paragraph that only spells out the status.
std::string last_paragraph(const std::string& text) {
  const std::size_t gap = text.substr(0, text.find_last_not_of(" \n")).rfind("\n\n");
  return gap == std::string::npos ? text : std::string(trimmed(text.substr(gap + 2)));
}

// Placement sends {"errors": [{"detail": ...}]}, and the others {KIND: {"message": ...}}.
std::string explanation(const JsonValue& root) {
  for (const JsonValue& fault : root.members()) {
    if (fault.kind() != JsonKind::kArray) return text_at(fault, "message");
    if (const auto errors = fault.items(); !errors.empty())
      return last_paragraph(text_at(errors.front(), "detail"));
  }
  return {};
}

}  // namespace

Session::Session(Settings settings) : settings_(std::move(settings)), client_(settings_.http) {}

void Session::renew_if_due(HttpClient& client, const std::string& rejected) {
  if (wall_clock() >= login_.renew_at || login_.token == rejected) login_ = log_in(client, settings_);
}

Login Session::login() {
  renew_if_due(client_, {});
  return login_;
}

std::pair<std::string, std::string> Session::access(HttpClient& client, const std::string& service,
                                                    const std::string& rejected) {
  const std::scoped_lock lock(login_mutex_);
  renew_if_due(client, rejected);
  return {login_.token, endpoint_url(login_, settings_, service)};
}

std::string Session::endpoint(const std::string& service) { return access(client_, service, {}).second; }

HttpReply Session::exchange(HttpClient& client, const Call& call, const std::string& version) {
  std::string rejected;
  while (true) {
    const auto [token, base] = access(client, call.service, rejected);
    HttpRequest request{.method = call.method,
                        .url = base + call.path,
                        .headers = {{"X-Auth-Token", token},
                                    {"Accept", "application/json"},
                                    {"OpenStack-API-Version", call.service + ' ' + version}},
                        .body = call.body};
    if (!call.body.empty()) request.headers.emplace_back("Content-Type", "application/json");
    HttpReply reply = client.send(request);
    // A token can be revoked early. The request was not carried out, so it is safe to repeat.
    if (reply.status == 401 && rejected.empty()) {
      rejected = token;
      continue;
    }
    if (reply.ok() || (reply.status == 404 && call.may_be_missing)) return reply;
    throw explained_error(request, reply, explanation);
  }
}

int Session::newest_version() {
  if (newest_version_) return *newest_version_;
  // The document of versions is not where the catalog points if its endpoint names a project.
  HttpReply reply = exchange(client_, {.path = "/flavors?limit=1"}, "latest");
  constexpr std::string_view kPrefix = "compute 2.";
  const std::string& header = reply.headers["openstack-api-version"];
  int version = 0;
  if (header.starts_with(kPrefix))
    std::from_chars(header.data() + kPrefix.size(), header.data() + header.size(), version);
  if (version < kLeastVersion) {
    throw RemoteError(RemoteError::Kind::kRefused, endpoint("compute"),
                      fmt::format("Berth needs microversion 2.{} (Stein) or later, and this Nova has {}",
                                  kLeastVersion, version == 0 ? "none" : fmt::format("2.{}", version)));
  }
  newest_version_ = version;
  return version;
}

HttpReply Session::send(const Call& call) {
  if (call.service != "compute") return exchange(client_, call, kPlacementVersion);
  HttpReply reply = exchange(client_, call, fmt::format("2.{}", std::min(call.version, newest_version())));
  if (const auto date = date_of(reply)) clock_lead_ = *date - wall_clock();
  return reply;
}

bool Session::read(const Call& call, const ReadJson& read_root) {
  const HttpReply reply = send(call);
  if (reply.ok()) read_reply(reply.body, endpoint(call.service) + call.path, read_root);
  return reply.ok();
}

void Session::read_each(const std::vector<std::string>& paths,
                        const std::function<void(std::size_t, const JsonValue&)>& read_root) {
  if (paths.empty()) return;
  const std::string base = endpoint("placement");
  std::vector<HttpClient> clients;
  while (clients.size() < std::min(kConnections, paths.size())) clients.emplace_back(settings_.http);
  std::atomic<std::size_t> next = 0;
  parallel_for(clients.size(), kConnections, [&](std::size_t lane) {
    try {
      for (std::size_t index = next++; index < paths.size(); index = next++) {
        const HttpReply reply =
            exchange(clients[lane], {.path = paths[index], .service = "placement"}, kPlacementVersion);
        read_reply(reply.body, base + paths[index], [&](const JsonValue& root) { read_root(index, root); });
      }
    } catch (const RemoteError&) {
      next = paths.size();
      throw;
    }
  });
}

void Session::require_right(const Call& call) {
  if (login().is_admin()) return;
  try {
    send(call);
  } catch (const RemoteError& error) {
    if (error.kind() == RemoteError::Kind::kRefused) return;
    if (error.kind() != RemoteError::Kind::kDenied) throw;
    throw RemoteError(error.kind(), "this user may not apply plans, so nothing was done",
                      std::string(error.what()) + " (docs/openstack.md lists the rules that it needs)");
  }
}

RemoteError Session::broken(const std::string& cause) {
  return {RemoteError::Kind::kBroken, endpoint("compute"), cause};
}

}  // namespace berth::openstack
