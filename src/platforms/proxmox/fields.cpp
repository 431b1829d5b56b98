#include "platforms/proxmox/fields.h"

#include <cmath>

#include "formats/numbers.h"
#include "formats/text.h"

namespace berth::proxmox {

std::optional<double> number_at(const JsonValue& object, std::string_view key) {
  constexpr double kMost = 1e21;  // Object stores claim exabytes.
  const auto value = object.find(key);
  if (!value) return std::nullopt;
  if (value->kind() != JsonKind::kText) return value->number(0, kMost);
  const std::optional<double> number = plain_number(value->text());
  if (!number || *number < 0 || *number > kMost) value->fail(in_quotes(value->text()) + " is not an amount");
  return number;
}

std::optional<Mebibytes> bytes_at(const JsonValue& object, std::string_view key) {
  constexpr double kMebibyte = 1024 * 1024;
  const std::optional<double> bytes = number_at(object, key);
  return bytes ? std::optional<Mebibytes>(std::llround(*bytes / kMebibyte)) : std::nullopt;
}

std::optional<Millis> time_at(const JsonValue& object, std::string_view key) {
  const auto value = object.find(key);
  return value ? std::optional(value->time()) : std::nullopt;
}

bool flag_at(const JsonValue& object, std::string_view key, bool otherwise) {
  const auto value = object.find(key);
  if (!value) return otherwise;
  return value->kind() == JsonKind::kBoolean ? value->boolean() : is_yes(value->label());
}

std::map<std::string, std::string> properties(std::string_view text, const std::string& main_key) {
  std::map<std::string, std::string> found;
  for (const std::string& part : split(text, ",")) {
    const std::size_t sign = part.find('=');
    if (sign == std::string::npos) {
      found[main_key] = part;
    } else {
      found[part.substr(0, sign)] = part.substr(sign + 1);
    }
  }
  return found;
}

bool is_yes(std::string_view word) { return word == "1" || word == "on" || word == "yes" || word == "true"; }

}  // namespace berth::proxmox
