// Judges a server's certificate during the TLS handshake, before a request can leave.
#pragma once

#include <curl/curl.h>

#include <string>

namespace berth {

struct CertificateCheck {
  std::string pinned;  // A canonical fingerprint. Empty to go by the authorities.
  std::string seen;    // That of the last certificate that a server showed.

  // This object must stay where it is for as long as `curl` uses it.
  void attach_to(CURL* curl);
};

}  // namespace berth
