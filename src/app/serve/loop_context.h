#pragma once

#include <functional>
#include <memory>
#include <string>

#include "app/serve/roster.h"
#include "app/serve/service_clock.h"

namespace berth::serve {

// What a loop is given by whatever drives it. The defaults suit one that runs alone.
struct LoopContext {
  ServiceClock clock;
  std::string replica;
  std::shared_ptr<Roster> roster = std::make_shared<Roster>();
  std::function<bool()> is_stopping = [] { return false; };
  std::function<void(const std::string&)> log = [](const std::string&) {};
  std::function<void(const Alert&, bool began)> on_alert = [](const Alert&, bool) {};
  bool trains_inline = false;  // For a virtual clock, which would outrun a background thread.
};

}  // namespace berth::serve
