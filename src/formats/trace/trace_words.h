// How traces spell the choices that snapshots lack.
#pragma once

#include <array>
#include <string_view>

namespace berth {

// In the order of RecordedState.
inline constexpr auto kRecordedStateCells =
    std::to_array<std::string_view>({"on", "off", "failed", "unknown"});

}  // namespace berth
