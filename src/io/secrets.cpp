#include "io/secrets.h"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>
#include <span>
#include <vector>

#include "base/error.h"

namespace berth {
namespace {

std::string hex(std::span<const unsigned char> bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  text.reserve(2 * bytes.size());
  for (const unsigned char byte : bytes) {
    text += kDigits[byte / kDigits.size()];
    text += kDigits[byte % kDigits.size()];
  }
  return text;
}

}  // namespace

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  ensure(RAND_bytes(random.data(), static_cast<int>(bytes)) == 1, "the system has randomness to give");
  return hex(random);
}

std::string sha256_hex(std::string_view text) {
  // Looking the algorithm up takes longer than using it.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  ensure(EVP_Digest(text.data(), text.size(), digest.data(), nullptr, algorithm, nullptr) == 1,
         "OpenSSL has SHA-256");
  return hex(digest);
}

}  // namespace berth
