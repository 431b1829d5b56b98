// A move whose VM left the cluster before it began is skipped. Its room is free all the same, so whatever
// waits for it goes on. A VM that vanishes in mid-move is a failure, since the move may be the cause.
#pragma once

#include <string_view>

#include "control/fresh_view.h"
#include "control/run_record.h"

namespace berth {

// The journal knows such a move by its detail, so these words never change.
inline constexpr std::string_view kVmIsGone = "the VM is no longer listed";

// False while either host is silent, since that may hide the VM.
bool has_lost_its_vm(const NamedAction& action, const FreshView& view);

// It succeeded, or was such a move.
bool is_fulfilled(const ActionRecord& record);

}  // namespace berth
