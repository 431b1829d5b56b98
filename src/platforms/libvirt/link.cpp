#include "platforms/libvirt/link.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/parallel.h"
#include "formats/text.h"

namespace berth::libvirt {
namespace {

using Kind = RemoteError::Kind;

// Each holds a thread and a socket.
constexpr std::size_t kMaxHungCalls = 8;
constexpr std::size_t kMaxHostsAtOnce = 256;

// Closing is a call too, and may hang like any other.
void close_connection(virConnect* connection) {
  constexpr Millis kPatience = 200;
  ends_within(Link::detach([connection] { virConnectClose(connection); }), kPatience);
}

std::shared_ptr<virConnect> open_connection(const std::string& uri, Access access) {
  virConnect* connection =
      access == Access::kRead ? virConnectOpenReadOnly(uri.c_str()) : virConnectOpen(uri.c_str());
  if (connection != nullptr) return {connection, close_connection};
  const CallError failure = last_error();
  throw CallError(
      failure.kind() == Kind::kDenied ? Kind::kDenied : Kind::kUnreachable,
      fmt::format("cannot connect{}: {}", access == Access::kWrite ? " for writing" : "", failure.what()));
}

}  // namespace

RemoteError Link::error(Kind kind, const std::string& cause) const {
  return {kind, "libvirt on " + host_.id, cause};
}

Link::Connection Link::connect(Access access) {
  std::erase_if(hung_calls_, [](const auto& has_ended) { return has_ended(); });
  if (hung_calls_.size() >= kMaxHungCalls)
    throw error(Kind::kUnreachable, fmt::format("has yet to answer {} earlier calls", kMaxHungCalls));

  // Only a call shows whether the daemon has restarted since the last one.
  auto check_or_open = [known = std::exchange(connections_[access], nullptr), uri = host_.uri, access] {
    unsigned long version = 0;
    return known && virConnectGetLibVersion(known.get(), &version) == 0 ? known
                                                                        : open_connection(uri, access);
  };
  const Connection connection = await(detach(std::move(check_or_open)), timeout_ms_);
  return connections_[access] = connection;
}

void Link::give_up(std::function<bool()> has_ended, Millis waited_ms) {
  hung_calls_.push_back(std::move(has_ended));
  connections_.clear();
  throw error(Kind::kUnreachable, "gave no answer in " + duration_text(waited_ms));
}

Links::Links(Settings settings) : settings_(std::move(settings)) {
  // By default libvirt also prints every error.
  virSetErrorFunc(nullptr, [](void*, virError*) {});
  for (const HostSettings& host : settings_.hosts) links_.emplace_back(host, settings_.timeout_ms);
}

Link& Links::at(const std::string& host) {
  const auto link = std::ranges::find_if(links_, [&host](const Link& one) { return one.host().id == host; });
  if (link == links_.end())
    throw RemoteError(Kind::kRefused, "libvirt", "no host has the id " + in_quotes(host));
  return *link;
}

void Links::for_each(const std::function<void(std::size_t, Link&)>& visit) {
  parallel_for(links_.size(), static_cast<unsigned>(std::min(links_.size(), kMaxHostsAtOnce)),
               [&](std::size_t index) { visit(index, links_[index]); });
}

}  // namespace berth::libvirt
