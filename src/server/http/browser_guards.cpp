#include "server/http/browser_guards.h"

#include <arpa/inet.h>

#include <algorithm>

#include "formats/text.h"
#include "server/http/refusal.h"

namespace berth::serve {
namespace {

// In lower case, without a port or a last dot.
std::string name_in(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  if (colon != std::string_view::npos && std::ranges::all_of(authority.substr(colon + 1), is_digit))
    authority = authority.substr(0, colon);
  if (authority.ends_with('.')) authority.remove_suffix(1);
  return lower_case(authority);
}

bool is_ip_address(const std::string& name) {
  in6_addr parsed{};
  if (name.starts_with('[') && name.ends_with(']'))
    return inet_pton(AF_INET6, name.substr(1, name.size() - 2).c_str(), &parsed) == 1;
  return inet_pton(AF_INET, name.c_str(), &parsed) == 1;
}

bool is_own_origin(const Incoming& incoming, const ListenerSettings& settings) {
  const std::string origin = lower_case(incoming.origin);
  const std::string_view scheme = settings.has_tls() || settings.behind_tls_proxy ? "https://" : "http://";
  if (!origin.starts_with(scheme)) return false;
  const std::string authority = origin.substr(scheme.size());
  if (authority == lower_case(incoming.host)) return true;
  // A proxy may have rewritten the Host header.
  return settings.behind_tls_proxy && std::ranges::count(settings.names, name_in(authority)) > 0;
}

bool is_json(std::string_view content_type) {
  return lower_case(trimmed(content_type.substr(0, content_type.find(';')))) == "application/json";
}

}  // namespace

std::optional<Response> refuse_foreign_host(const Incoming& incoming, const ListenerSettings& settings) {
  if (incoming.host.empty()) return refusal(400, "the request has no Host header");
  const std::string name = name_in(incoming.host);
  // Rebinding needs a name in someone else's DNS, which neither of the first two is.
  if (is_ip_address(name) || name == "localhost" || std::ranges::count(settings.names, name) > 0)
    return std::nullopt;
  return refusal(
      403, in_quotes(name) + " is not a name of this service; if it should be, add it to names in [serve]");
}

std::optional<Response> refuse_cross_site(const Incoming& incoming, const ListenerSettings& settings,
                                          bool public_page) {
  const std::string_view site = incoming.fetch_site;
  const bool is_link = public_page && incoming.only_reads() && incoming.fetch_mode == "navigate";
  const bool from_elsewhere = !site.empty() && site != "same-origin" && site != "none" && !is_link;
  if (from_elsewhere || (!incoming.origin.empty() && !is_own_origin(incoming, settings)))
    return refusal(403, "requests from other sites' pages are refused");
  const bool has_content = !incoming.body.empty() || !incoming.content_type.empty();
  if (!incoming.only_reads() && has_content && !is_json(incoming.content_type))
    return refusal(415, "send the body as Content-Type: application/json");
  return std::nullopt;
}

}  // namespace berth::serve
