// The two layouts of usage. Both give rising times and leave NaN where a VM has no sample.
#pragma once

#include <cstdint>

#include "formats/trace/trace_tables.h"

namespace berth {

enum class UsageKind : std::uint8_t { kPercents, kMemory };

// `time`, then a column per VM. Fills the percents or the memory. Only cpu's times widen the span.
UsageTable read_wide_usage(TableReader& table, UsageKind kind, TraceDraft& draft);

// `time,vm,cpu`, and perhaps `memory_used_gib`. The VMs come in the order of vms.csv.
UsageTable read_long_usage(TableReader& table, TraceDraft& draft);

}  // namespace berth
