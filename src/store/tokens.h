// The bearer tokens of the service. Only their hashes are kept.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "store/database.h"

namespace berth::serve {

enum class TokenRole : std::uint8_t { kViewer, kOperator };
inline constexpr std::array<std::string_view, 2> kTokenRoleNames{"viewer", "operator"};

struct TokenRecord {
  std::string name;
  TokenRole role = TokenRole::kViewer;
  std::string hash;
  Millis created = 0;
  std::string created_by;
};

// Returns the secret, which cannot be had again. Throws an InputError for a bad or taken name.
std::string create_token(Database& records, const std::string& name, TokenRole role, const std::string& who,
                         Millis now);
// Throws an InputError if there is none of that name.
void revoke_token(Database& records, const std::string& name, const std::string& who, Millis now);
// In order of name.
std::vector<TokenRecord> stored_tokens(Database& records);

std::string token_hash(std::string_view secret);

}  // namespace berth::serve
