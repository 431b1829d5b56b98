#include "platforms/proxmox/api.h"

#include <fmt/format.h>

#include "platforms/proxmox/fields.h"

namespace berth::proxmox {
namespace {

// Older releases explain themselves only in the status line.
std::string explanation(const JsonValue& root) {
  std::string words = text_at(root, "message");
  if (const auto errors = root.find("errors")) {
    for (const JsonValue& error : errors->members())
      words += fmt::format(" {}: {}", error.key(), error.text());
  }
  return fmt::to_string(fmt::join(split(words, " \r\n"), " "));
}

// 595 and above say that the node behind the address is out of reach, which it is from the others too.
bool blames_address(const Rejection& rejection) {
  constexpr int kBadGateway = 502;
  constexpr int kGatewayTimeout = 504;
  return rejection.status() >= kBadGateway && rejection.status() <= kGatewayTimeout;
}

}  // namespace

bool Rejection::says(std::string_view words) const { return mentions(what(), words); }

Api::Api(const Settings& settings) : settings_(settings) {
  for (const Address& address : settings.addresses) clients_.emplace_back(address.http);
}

std::string Api::send(const std::string& method, const std::string& target, const std::string& form) {
  HttpRequest request{
      .method = method,
      .url = url() + "/api2/json" + target,
      .headers = {{"Authorization", fmt::format("PVEAPIToken={}={}", token_id(), settings_.token_secret)}},
      .body = form};
  if (!form.empty()) request.headers.emplace_back("Content-Type", "application/x-www-form-urlencoded");
  HttpReply reply = clients_[current_].send(request);
  if (!reply.ok()) throw Rejection(explained_error(request, reply, explanation), reply.status);
  return std::move(reply.body);
}

std::string Api::fetch(const std::string& target) {
  std::vector<std::string> failures;
  while (failures.size() < clients_.size()) {
    try {
      return send("GET", target, "");
    } catch (const Rejection& rejection) {
      if (clients_.size() == 1 || !blames_address(rejection)) throw;
      failures.emplace_back(rejection.what());
    } catch (const RemoteError& error) {
      if (clients_.size() == 1) throw;
      failures.emplace_back(error.what());
    }
    use_next_address();
  }
  throw RemoteError(RemoteError::Kind::kUnreachable, kPlatform,
                    fmt::format("no node answers: {}", fmt::join(failures, "; ")));
}

std::string Api::post(const std::string& path, const HttpFields& form) {
  return read_reply(send("POST", path, form_encoded(form)), url() + " " + path, [](const JsonValue& root) {
    const JsonValue task = member(root, "data");
    if (!task.text().starts_with("UPID:")) task.fail("is not the id of a task");
    return task.name();
  });
}

void Api::remove(const std::string& path) { send("DELETE", path, ""); }

std::string node_path(const std::string& node) { return "/nodes/" + url_escaped(node); }

}  // namespace berth::proxmox
