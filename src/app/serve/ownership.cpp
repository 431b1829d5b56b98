#include "app/serve/ownership.h"

#include "base/blocked.h"
#include "io/clock.h"

namespace berth::serve {
namespace {

// A replica that has its share leaves a free scope to the others for this long.
constexpr Millis kCourtesy = 2 * kSecond;
// The others may not be configured for it at all.
constexpr Millis kShedEvery = 10 * kMinute;

}  // namespace

bool Ownership::try_to_take() {
  const std::string name = "serve/" + scope_;
  if (roster_.has_its_share()) {
    free_since_ = Lease::holder(records_, name) ? kNever : std::min(free_since_, wall_clock());
    if (wall_clock() - free_since_ < kCourtesy) return false;
  }
  try {
    lease_ = std::make_unique<Lease>(records_, name);
  } catch (const Blocked&) {
    return false;
  }
  free_since_ = kNever;
  counted_ = true;
  roster_.count_owned(1);
  return true;
}

bool Ownership::should_shed() {
  if (wall_clock() - shed_at_ < kShedEvery || !roster_.shed()) return false;
  counted_ = false;
  shed_at_ = wall_clock();
  return true;
}

void Ownership::let_go() {
  lease_.reset();
  if (std::exchange(counted_, false)) roster_.count_owned(-1);
}

}  // namespace berth::serve
