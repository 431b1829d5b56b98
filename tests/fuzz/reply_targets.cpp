// What platforms answer, and what clients send.
#include <algorithm>

#include "config/listener_settings.h"
#include "formats/json/value.h"
#include "fuzz/target.h"
#include "platforms/libvirt/api.h"
#include "platforms/libvirt/xml.h"
#include "platforms/openstack/server.h"
#include "server/http/browser_guards.h"
#include "server/http/router.h"
#include "server/routes/placement_body.h"

namespace berth::fuzz {
namespace {

bool check_libvirt(std::string_view xml) {
  const auto takes = [xml](auto read) {
    return accepted<libvirt::CallError>([&] { return read(xml); }).has_value();
  };
  const auto checkpoint = [](std::string_view domain) {
    return libvirt::checkpoint_xml("first", kDay, domain);
  };
  takes(checkpoint);
  return std::max({takes(libvirt::read_domain), takes(libvirt::read_capabilities), takes(libvirt::read_pool),
                   takes(libvirt::read_cpu), takes(libvirt::read_network_bridge)});
}

bool check_nova(std::string_view input) {
  const auto server = accepted([&] {
    const JsonDocument document = parse_json(input, "its reply", "an object");
    return openstack::read_server(JsonValue(document));
  });
  if (server) openstack::snapshot_vm(*server, HostId(0), {});
  return server.has_value();
}

// libmicrohttpd takes a request apart, so here each part has a line, and the rest is the body.
bool check_request(std::string_view input) {
  serve::Incoming incoming{.peer = "127.0.0.1"};
  for (std::string_view* part : {&incoming.method, &incoming.path, &incoming.host, &incoming.origin,
                                 &incoming.fetch_site, &incoming.content_type})
    *part = take_line(input);
  for (std::string_view pair = take_line(input); !pair.empty(); pair = take_line(input)) {
    const std::size_t sign = std::min(pair.find('='), pair.size() - 1);
    incoming.query.emplace_back(pair.substr(0, sign), pair.substr(sign + 1));
  }
  incoming.body = input;

  const serve::ListenerSettings settings{.names = {"berth.example.com"}, .behind_tls_proxy = true};
  if (serve::refuse_foreign_host(incoming, settings) || serve::refuse_cross_site(incoming, settings, true))
    return false;
  static const serve::Router router(
      {{.method = "GET", .pattern = "/v1/plans/{id}", .query_keys = {"limit", "since"}},
       {.method = "POST", .pattern = "/v1/clusters/{cluster}/placements"}});
  const auto read = [&incoming] {
    const serve::Router::Match match = router.find(incoming.method, incoming.path);
    if (match.route == nullptr) return false;
    const serve::Request request{.query = serve::read_query(*match.route, incoming), .body = incoming.body};
    request.whole_number("limit", 1, 1000);
    request.duration("since");
    if (!incoming.only_reads()) serve::read_reservation_request(request);
    return true;
  };
  return accepted(read).value_or(false);
}

}  // namespace

std::vector<Target> reply_targets() {
  return {{"libvirt", check_libvirt}, {"nova", check_nova}, {"request", check_request}};
}

}  // namespace berth::fuzz
