#include "platforms/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "formats/files/input_file.h"
#include "formats/text.h"
#include "platforms/local_lookups.h"

namespace berth {
namespace {

constexpr std::size_t kMostSecretBytes = 16384;
constexpr Millis kLongestTimeout = kHour;

bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' '; }

// These messages leave out what the key holds, in case that is the secret itself.
std::string secret_in_file(const JsonValue& key, const ConfigPlace& place) {
  std::ifstream file(place.resolve(key), std::ios::binary);
  std::string text(kMostSecretBytes + 1, '\0');
  if (file) file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad())
    key.fail("the file that it names cannot be read: " + std::generic_category().message(errno));
  text.resize(file.gcount());
  if (text.size() > kMostSecretBytes)
    key.fail(fmt::format("the file that it names is over the limit of {} bytes", kMostSecretBytes));
  if (text.find('\0') != std::string::npos)
    key.fail("the file that it names is not UTF-8 text; save it as UTF-8, not UTF-16");
  return std::string(without_mark(text));
}

std::string secret_in_variable(const JsonValue& key) {
  const char* text = secure_getenv(key.name().c_str());
  if (text == nullptr) key.fail("the environment variable that it names is not set");
  return text;
}

}  // namespace

std::filesystem::path ConfigPlace::resolve(const JsonValue& path) const {
  const std::string written = path.name();
  if (std::ranges::any_of(written, is_control))
    path.fail("holds a control character; a backslash starts an escape, so write paths with /");
  return path_from(folder, written);
}

std::optional<std::string> read_secret(const JsonObject& table, std::string_view name,
                                       const ConfigPlace& place) {
  const auto file = table.find(fmt::format("{}_file", name));
  const auto variable = table.find(fmt::format("{}_env", name));
  if (file && variable) table.fail(fmt::format("give {0}_file or {0}_env, not both", name));
  const std::optional<JsonValue> key = file ? file : variable;
  if (!key) return std::nullopt;
  if (key->kind() != JsonKind::kText) key->fail("expected a name in quotes");

  std::string secret = file ? secret_in_file(*key, place) : secret_in_variable(*key);
  secret.erase(secret.find_last_not_of("\r\n") + 1);
  if (trimmed(secret).empty()) key->fail("the secret there is empty");
  if (std::ranges::any_of(secret, is_control)) key->fail("the secret there must be one line of text");
  return secret;
}

HttpSettings read_http_settings(const JsonObject& table, const ConfigPlace& place) {
  HttpSettings settings;
  if (const auto file = table.find("ca_file")) {
    settings.ca_file = place.resolve(*file);
    if (!std::ifstream(settings.ca_file)) {
      const std::string cause = std::generic_category().message(errno);
      file->fail(fmt::format("{} cannot be read: {}", settings.ca_file.string(), cause));
    }
  }
  if (const auto pin = table.find("fingerprint")) {
    if (!settings.ca_file.empty()) table.fail("give ca_file or fingerprint, not both");
    settings.fingerprint =
        pin->in_place([text = trimmed(pin->text())] { return canonical_fingerprint(text); });
  }
  if (const auto timeout = table.find("timeout")) {
    settings.timeout_ms = timeout->duration();
    if (settings.timeout_ms == 0 || settings.timeout_ms > kLongestTimeout)
      timeout->fail("must be from 1ms to " + duration_text(kLongestTimeout));
  }
  return settings;
}

std::string read_url(const JsonValue& url) {
  std::string text(trimmed(url.text()));
  if (text.find('@') != std::string::npos)
    url.fail("must not hold a user or password; secrets come from a file or the environment");
  if (!text.starts_with("https://") && !text.starts_with("http://")) url.fail("must begin with https://");
  if (std::ranges::any_of(text, is_control) || text.find_first_of(" ?#") != std::string::npos)
    url.fail("must not hold a space, a ? or a #");
  const std::size_t host = text.find("//") + 2;
  if (host == text.size() || text[host] == '/' || text[host] == ':') url.fail("names no host");
  text.erase(text.find_last_not_of('/') + 1);
  return text;
}

}  // namespace berth
