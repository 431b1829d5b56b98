#include "platforms/openstack/server_list.h"

#include <algorithm>
#include <utility>

#include "formats/values.h"
#include "io/clock.h"

namespace berth::openstack {
namespace {

// Changes are stamped by several of Nova's machines, and before they are committed.
constexpr Millis kOverlap = kMinute;

std::optional<Millis> nova_time(const Session& session) {
  const auto lead = session.clock_lead();
  return lead ? std::optional(wall_clock() + *lead) : std::nullopt;
}

}  // namespace

Listing server_listing(HttpFields filters) {
  filters.emplace_back("all_tenants", "1");
  return {.path = "/servers/detail",
          .key = "servers",
          .query = std::move(filters),
          .version = kPinnedZoneVersion};
}

bool ServerList::merge(Session& session, HttpFields filters) {
  bool any_new = false;
  read_linked_pages(session, server_listing(std::move(filters)), [&](const JsonValue& entry) {
    const Server server = read_server(entry);
    if (server.deleted || server.host.empty()) {
      servers_.erase(server.id);
    } else {
      any_new |= servers_.insert_or_assign(server.id, server).second;
    }
  });
  if (servers_.size() > limits::kSnapshotVms)
    throw session.broken("has more than the limit of " + count_text(limits::kSnapshotVms, "server"));
  return any_new;
}

bool ServerList::merge_changes(Session& session, Millis since) {
  const auto began = nova_time(session);
  const bool any_new = merge(session, {{"changes-since", iso_time_text(since - kOverlap)}});
  read_at_ = began;
  return any_new;
}

void ServerList::read_all(Session& session) {
  const auto began = nova_time(session);
  servers_.clear();
  read_at_.reset();
  merge(session, {});
  // These are in no ordinary list, yet hold their room until Nova reclaims them.
  merge(session, {{"deleted", "true"}, {"status", "SOFT_DELETED"}});
  // The first of many pages is old by the time that the last one comes.
  if (began && servers_.size() >= session.settings().page_size) merge_changes(session, *began);
  if (!read_at_) read_at_ = began;
}

bool ServerList::read_changes(Session& session) {
  if (read_at_ && servers_.size() >= session.settings().page_size) return merge_changes(session, *read_at_);
  // One page costs little more than its changes do.
  const std::map<std::string, Server> before = std::exchange(servers_, {});
  read_all(session);
  return std::ranges::any_of(servers_, [&](const auto& entry) { return !before.contains(entry.first); });
}

}  // namespace berth::openstack
