#include "io/basic_auth.h"

#include <openssl/evp.h>

#include <vector>

namespace berth {

std::string basic_authorization(const std::string& user, const std::string& password) {
  const std::string pair = user + ':' + password;
  const std::vector<unsigned char> plain(pair.begin(), pair.end());
  std::vector<unsigned char> encoded((plain.size() + 2) / 3 * 4 + 1);
  const int size = EVP_EncodeBlock(encoded.data(), plain.data(), static_cast<int>(plain.size()));
  return "Basic " + std::string(encoded.begin(), encoded.begin() + size);
}

}  // namespace berth
