#include "server/http/certificate.h"

#include <vector>

#include "base/error.h"

namespace berth::serve {

Certificate load_certificate(const ListenerSettings& settings) {
  if (!settings.has_tls()) return nullptr;
  gnutls_certificate_credentials_t credentials = nullptr;
  ensure(gnutls_certificate_allocate_credentials(&credentials) == 0, "there is memory for a certificate");
  Certificate certificate(credentials, gnutls_certificate_free_credentials);
  std::vector<unsigned char> chain(settings.certificate_pem.begin(), settings.certificate_pem.end());
  std::vector<unsigned char> key(settings.key_pem.begin(), settings.key_pem.end());
  const gnutls_datum_t chain_datum{chain.data(), static_cast<unsigned>(chain.size())};
  const gnutls_datum_t key_datum{key.data(), static_cast<unsigned>(key.size())};
  const int outcome =
      gnutls_certificate_set_x509_key_mem(credentials, &chain_datum, &key_datum, GNUTLS_X509_FMT_PEM);
  if (outcome < 0)
    throw InputError("tls_certificate and tls_key",
                     std::string("cannot be used: ") + gnutls_strerror(outcome));
  return certificate;
}

}  // namespace berth::serve
