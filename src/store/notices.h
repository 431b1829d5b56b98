// The latest word on something, such as the upgrade calendar, from the replica that knows to all the others.
#pragma once

#include <optional>
#include <string>

#include "base/units.h"
#include "store/database.h"

namespace berth {

struct Notice {
  std::string text;
  Millis posted = 0;
};

// `scope` is usually a cluster's name.
void post_notice(Database& records, const std::string& scope, const std::string& name, const Notice& notice);
std::optional<Notice> read_notice(Database& records, const std::string& scope, const std::string& name);
void remove_notice(Database& records, const std::string& scope, const std::string& name);

}  // namespace berth
