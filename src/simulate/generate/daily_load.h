// CPU use that swings with the day, as that of VMs which serve people does.
#pragma once

#include <cstddef>
#include <cstdint>

#include "formats/trace/trace.h"

namespace berth {

// Fills the VM's column while it runs. VMs of one site share their users, and so their daily peak.
void add_daily_load(Trace& trace, std::size_t vm, std::size_t site, std::uint64_t seed);

}  // namespace berth
