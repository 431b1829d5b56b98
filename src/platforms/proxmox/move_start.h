// Asking Proxmox for a migration, once fresh state shows that it can be made.
#pragma once

#include <string>

#include "platforms/proxmox/survey.h"

namespace berth::proxmox {

// The handle of a move that HA makes by itself, because a companion of the guest was moved.
inline constexpr std::string_view kTakenAlong = "taken-along";

// Returns that, or the task's id.
std::string start_move(Api& api, Survey& survey, const Move& move);
// Only the checks that come before the request.
void check_move(Api& api, Survey& survey, const Move& move);

}  // namespace berth::proxmox
