#include "platforms/openstack/services.h"

#include <algorithm>
#include <array>

#include "formats/text.h"
#include "platforms/openstack/pages.h"
#include "platforms/reply_fields.h"

namespace berth::openstack {
namespace {

Service read_service(const JsonValue& entry) {
  constexpr auto kStates = std::to_array<std::string_view>({"down", "up"});
  constexpr auto kStatuses = std::to_array<std::string_view>({"enabled", "disabled"});
  const std::string host = member(entry, "host").name();
  if (member(entry, "status").text() == "UNKNOWN")
    entry.fail("the cell of " + in_quotes(host) + " is down, so Nova's lists are incomplete");
  return {.id = member(entry, "id").name(),
          .binary = member(entry, "binary").name(),
          .host = host,
          .zone = text_at(entry, "zone"),
          .up = member(entry, "state").word(kStates) == 1,
          .forced_down = member(entry, "forced_down").boolean(),
          .disabled = member(entry, "status").word(kStatuses) == 1,
          .disabled_reason = text_at(entry, "disabled_reason")};
}

}  // namespace

std::vector<Service> read_services(Session& session, const HttpFields& filters) {
  std::vector<Service> services;
  const std::string query = filters.empty() ? "" : '?' + form_encoded(filters);
  session.read({.path = "/os-services" + query}, [&](const JsonValue& root) {
    for (const JsonValue& entry : member(root, "services").items()) services.push_back(read_service(entry));
  });
  std::ranges::sort(services, {}, &Service::host);
  return services;
}

Hypervisors read_hypervisors(Session& session) {
  Hypervisors hypervisors;
  // From microversion 2.88 on, this list would ask every host for its uptime, one after another.
  read_linked_pages(
      session, {.path = "/os-hypervisors/detail", .key = "hypervisors", .may_end_early = true},
      [&](const JsonValue& entry) {
        hypervisors[member(member(entry, "service"), "host").name()].push_back(
            {.id = member(entry, "id").name(), .type = member(entry, "hypervisor_type").name()});
      });
  return hypervisors;
}

}  // namespace berth::openstack
