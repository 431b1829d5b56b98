#include "io/certificate_check.h"

#include <fmt/format.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include <array>
#include <cctype>

#include "base/error.h"
#include "io/http.h"

namespace berth {
namespace {

std::string fingerprint_of(const X509* certificate) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (X509_digest(certificate, EVP_sha256(), digest.data(), nullptr) != 1) return {};
  return fmt::format("{:02X}", fmt::join(digest, ":"));
}

int verify(X509_STORE_CTX* chain, void* context) {
  auto& check = *static_cast<CertificateCheck*>(context);
  check.seen = fingerprint_of(X509_STORE_CTX_get0_cert(chain));
  if (check.pinned.empty()) return X509_verify_cert(chain) == 1 ? 1 : 0;
  const bool matches = check.seen == check.pinned;
  X509_STORE_CTX_set_error(chain, matches ? X509_V_OK : X509_V_ERR_CERT_REJECTED);
  return matches ? 1 : 0;
}

CURLcode install(CURL* /*curl*/, void* tls, void* context) {
  SSL_CTX_set_cert_verify_callback(static_cast<SSL_CTX*>(tls), verify, context);
  return CURLE_OK;
}

}  // namespace

void CertificateCheck::attach_to(CURL* curl) {
  seen.clear();
  ensure(curl_easy_setopt(curl, CURLOPT_SSL_CTX_FUNCTION, install) == CURLE_OK, "libcurl uses OpenSSL");
  curl_easy_setopt(curl, CURLOPT_SSL_CTX_DATA, this);
  // A resumed session shows no certificate.
  curl_easy_setopt(curl, CURLOPT_SSL_SESSIONID_CACHE, 0L);
  if (pinned.empty()) return;
  // The pin names one certificate, whoever signed it and for whichever name.
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
  curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
  curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
}

std::string canonical_fingerprint(std::string_view text) {
  std::string pairs;
  std::size_t digits = 0;
  bool only_hex = true;
  for (const unsigned char letter : text) {
    if (letter == ':') continue;
    only_hex = only_hex && std::isxdigit(letter) != 0;
    if (digits > 0 && digits % 2 == 0) pairs += ':';
    pairs += static_cast<char>(std::toupper(letter));
    ++digits;
  }
  if (!only_hex || digits / 2 != SHA256_DIGEST_LENGTH || digits % 2 != 0)
    throw InputError("is not a SHA-256 fingerprint, which is 32 pairs of hex digits such as AB:CD:...");
  return pairs;
}

}  // namespace berth
