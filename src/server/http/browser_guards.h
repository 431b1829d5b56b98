// Keeps other sites' pages from using the service through an operator's browser.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include "config/listener_settings.h"
#include "server/http/incoming.h"
#include "server/route.h"

namespace berth::serve {

// On every answer, unless its route gives its own.
inline constexpr auto kGuardHeaders = std::to_array<std::pair<const char*, const char*>>({
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy",
     "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
});

// A refusal if the Host header gives a name that is not the service's, as it does after DNS rebinding.
std::optional<Response> refuse_foreign_host(const Incoming& incoming, const ListenerSettings& settings);

// A refusal if another site's page sent it, or a form could have. A link may lead to a `public_page`.
std::optional<Response> refuse_cross_site(const Incoming& incoming, const ListenerSettings& settings,
                                          bool public_page);

}  // namespace berth::serve
