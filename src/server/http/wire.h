// Between libmicrohttpd's requests and answers and Berth's.
#pragma once

#include <microhttpd.h>

#include <optional>

#include "config/listener_settings.h"
#include "server/http/incoming.h"
#include "server/route.h"

namespace berth::serve {

// The request line and the headers together.
inline constexpr std::size_t kMostHeaderBytes = std::size_t{16} << 10U;

// Adds its query and headers.
void read_head(MHD_Connection* connection, Incoming& incoming);

// A refusal if the headers are too large, or announce a body that is.
std::optional<Response> refuse_oversize(MHD_Connection* connection, const ListenerLimits& limits);
Response body_too_large(const ListenerLimits& limits);

// With the guard headers.
MHD_Result send(MHD_Connection* connection, Response response);

}  // namespace berth::serve
