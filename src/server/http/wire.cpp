#include "server/http/wire.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>

#include "server/http/browser_guards.h"
#include "server/http/refusal.h"

namespace berth::serve {
namespace {

constexpr auto kHeaders = std::to_array<std::pair<const char*, std::string_view Incoming::*>>({
    {"Host", &Incoming::host},
    {"Origin", &Incoming::origin},
    {"Sec-Fetch-Site", &Incoming::fetch_site},
    {"Sec-Fetch-Mode", &Incoming::fetch_mode},
    {"Content-Type", &Incoming::content_type},
    {"Authorization", &Incoming::authorization},
    {"X-Forwarded-For", &Incoming::forwarded_for},
});
constexpr std::array kProxyMarks{"Forwarded",         "Via",      "X-Forwarded-For", "X-Forwarded-Host",
                                 "X-Forwarded-Proto", "X-Real-IP"};

MHD_Result take_value(void* target, MHD_ValueKind kind, const char* key, const char* given) {
  Incoming& incoming = *static_cast<Incoming*>(target);
  const std::string_view value = given != nullptr ? given : "";
  if (kind == MHD_GET_ARGUMENT_KIND) {
    incoming.query.emplace_back(key, value);
    return MHD_YES;
  }
  const auto is_key = [key](const char* name) { return strcasecmp(key, name) == 0; };
  for (const auto& [name, member] : kHeaders) {
    if (is_key(name)) incoming.*member = value;
  }
  if (std::ranges::any_of(kProxyMarks, is_key)) incoming.is_forwarded = true;
  return MHD_YES;
}

}  // namespace

void read_head(MHD_Connection* connection, Incoming& incoming) {
  for (const MHD_ValueKind kind : {MHD_HEADER_KIND, MHD_GET_ARGUMENT_KIND})
    MHD_get_connection_values(connection, kind, take_value, &incoming);
}

std::optional<Response> refuse_oversize(MHD_Connection* connection, const ListenerLimits& limits) {
  if (MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size >
      kMostHeaderBytes)
    return refusal(431, fmt::format("the URL and headers are over the limit of {} bytes", kMostHeaderBytes));
  const char* length = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
  if (length != nullptr && std::strtoll(length, nullptr, 10) > limits.body_bytes)
    return body_too_large(limits);
  return std::nullopt;
}

Response body_too_large(const ListenerLimits& limits) {
  return refusal(413, fmt::format("the body is over the limit of {} bytes", limits.body_bytes));
}

MHD_Result send(MHD_Connection* connection, Response response) {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> reply(
      MHD_create_response_from_buffer(response.body.size(), response.body.data(), MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (!reply) return MHD_NO;
  if (!response.body.empty())
    MHD_add_response_header(reply.get(), "Content-Type", response.content_type.c_str());
  for (const auto& [name, value] : response.headers)
    MHD_add_response_header(reply.get(), name.c_str(), value.c_str());
  for (const auto& [name, value] : kGuardHeaders) {
    if (MHD_get_response_header(reply.get(), name) == nullptr)
      MHD_add_response_header(reply.get(), name, value);
  }
  return MHD_queue_response(connection, static_cast<unsigned>(response.status), reply.get());
}

}  // namespace berth::serve
