#include "io/basic_auth.h"

#include <openssl/evp.h>

#include <vector>

namespace berth {

std::string basic_authorization(const std::string& user, const std::string& password) {
  return "Basic " + base64_encoded(user + ':' + password);
}

std::string base64_encoded(std::string_view bytes) {
  const std::vector<unsigned char> plain(bytes.begin(), bytes.end());
  std::vector<unsigned char> encoded((plain.size() + 2) / 3 * 4 + 1);
  const int size = EVP_EncodeBlock(encoded.data(), plain.data(), static_cast<int>(plain.size()));
  return {encoded.begin(), encoded.begin() + size};
}

std::optional<std::string> base64_decoded(std::string_view text) {
  std::vector<unsigned char> encoded(text.begin(), text.end());
  std::erase_if(encoded, [](unsigned char letter) { return letter <= ' '; });
  if (encoded.empty()) return "";
  std::vector<unsigned char> plain(encoded.size());
  int size = EVP_DecodeBlock(plain.data(), encoded.data(), static_cast<int>(encoded.size()));
  if (size < 3) return std::nullopt;
  // OpenSSL counts the padding as zeros.
  for (const unsigned char last : {encoded.back(), encoded[encoded.size() - 2]}) size -= last == '=' ? 1 : 0;
  return std::string(plain.begin(), plain.begin() + size);
}

}  // namespace berth
