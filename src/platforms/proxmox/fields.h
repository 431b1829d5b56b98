// Values as Proxmox writes them. Its Perl may send any number as text, and sends booleans as numbers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include "platforms/reply_fields.h"
#include "platforms/words.h"

namespace berth::proxmox {

// Never negative.
std::optional<double> number_at(const JsonValue& object, std::string_view key);
std::optional<Mebibytes> bytes_at(const JsonValue& object, std::string_view key);
std::optional<Millis> time_at(const JsonValue& object, std::string_view key);
bool flag_at(const JsonValue& object, std::string_view key, bool otherwise = false);

// A property string, such as "ceph:vm-100-disk-0,size=32G". A value without a key gets `main_key`.
std::map<std::string, std::string> properties(std::string_view text, const std::string& main_key);
bool is_yes(std::string_view word);

}  // namespace berth::proxmox
