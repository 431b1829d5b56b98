// A berth.toml for a platform called lab, which nothing connects to.
#pragma once

#include <array>
#include <string>

#include "config/config.h"
#include "config/toml_document.h"

namespace berth {

inline Config lab_config_from(const std::string& text) {
  static constexpr std::array kPlatforms{PlatformInfo{.name = "lab"}, PlatformInfo{.name = "other"}};
  return read_config(parse_toml(text, "berth.toml"), "/etc/site", kPlatforms);
}

// `rest` begins on line 3.
inline Config lab_config(const std::string& rest) {
  return lab_config_from("cluster = 'c'\nlab = {}\n" + rest);
}

}  // namespace berth
