#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <string>

#include "store/lease.h"

namespace berth {

// "process 812 of root@pve1", as the records name a lease's holder and a replica.
inline std::string process_name() { return fmt::format("process {} of {}", getpid(), operator_name()); }

}  // namespace berth
