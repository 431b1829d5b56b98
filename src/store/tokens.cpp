#include "store/tokens.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text.h"
#include "io/secrets.h"
#include "store/audit_trail.h"
#include "store/stored_word.h"

namespace berth::serve {
namespace {

constexpr std::size_t kSecretBytes = 32;
constexpr std::size_t kLongestName = 64;
constexpr std::int64_t kMostTokens = 1000;

// Without an @, so that in the audit trail none passes for a person at the command line.
void check_name(const std::string& name) {
  const auto allowed = [](char letter) {
    return is_letter(letter) || is_digit(letter) || letter == '.' || letter == '-' || letter == '_';
  };
  if (name.empty() || name.size() > kLongestName || !std::ranges::all_of(name, allowed)) {
    throw InputError(in_quotes(name), fmt::format("a token's name is 1 to {} letters, digits, dots, dashes "
                                                  "and underscores",
                                                  kLongestName));
  }
  if (lower_case(name) == kAutomatic)
    throw InputError(in_quotes(name), "the audit trail calls Berth itself that; choose another name");
}

}  // namespace

std::string create_token(Database& records, const std::string& name, TokenRole role, const std::string& who,
                         Millis now) {
  check_name(name);
  std::string secret = "berth_" + random_hex(kSecretBytes);
  const std::string_view role_name = kTokenRoleNames.at(static_cast<std::size_t>(role));
  records.transaction([&] {
    if (records.integer("SELECT created FROM tokens WHERE name = ?", {name}))
      throw InputError(in_quotes(name), "there is a token of that name; revoke it first, or choose another");
    if (records.integer("SELECT count(*) FROM tokens") >= kMostTokens)
      throw InputError(fmt::format("there are {} tokens, which is the limit; revoke some", kMostTokens));
    records.run("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", {name, role_name, token_hash(secret), now, who});
    add_audit_entry(
        records,
        {.time = now, .who = who, .deed = "create token", .detail = fmt::format("{} ({})", name, role_name)});
  });
  return secret;
}

void revoke_token(Database& records, const std::string& name, const std::string& who, Millis now) {
  records.transaction([&] {
    if (records.run("DELETE FROM tokens WHERE name = ?", {name}) == 0)
      throw InputError(in_quotes(name), "there is no such token; 'berth token list' shows them");
    add_audit_entry(records, {.time = now, .who = who, .deed = "revoke token", .detail = name});
  });
}

std::vector<TokenRecord> stored_tokens(Database& records) {
  std::vector<TokenRecord> tokens;
  records.run("SELECT name, role, hash, created, created_by FROM tokens", {}, [&](const Database::Row& row) {
    tokens.push_back({row.text(0), named<TokenRole>(kTokenRoleNames, row.text(1), records), row.text(2),
                      row.integer(3), row.text(4)});
  });
  std::ranges::sort(tokens, {}, &TokenRecord::name);
  return tokens;
}

// A secret is random, so a slow or salted hash would add nothing.
std::string token_hash(std::string_view secret) { return sha256_hex(secret); }

}  // namespace berth::serve
