// A certificate chain and its key, ready for TLS sessions.
#pragma once

#include <gnutls/gnutls.h>

#include <memory>
#include <type_traits>

#include "config/listener_settings.h"

namespace berth::serve {

using Certificate = std::shared_ptr<std::remove_pointer_t<gnutls_certificate_credentials_t>>;

// Null without TLS. Throws an InputError if either is unreadable, or they do not belong together.
Certificate load_certificate(const ListenerSettings& settings);

}  // namespace berth::serve
