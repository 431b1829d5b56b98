// What the routes' JSON shares. As in every report, times are ISO 8601 in UTC, durations are seconds,
// shares are fractions, and unknown is null.
#pragma once

#include <string>

#include "base/units.h"
#include "config/loop_settings.h"
#include "formats/values.h"
#include "report/json.h"
#include "server/route.h"

namespace berth::serve {

inline Response reply(const Json& json, int status = 200) {
  return {.status = status, .body = dump(json, -1) + '\n'};
}
inline Json time_json(Millis time) { return iso_second_text(time); }
inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
inline std::string_view autonomy_name(const LoopSettings& settings, Capability capability) {
  return kAutonomyNames.at(static_cast<std::size_t>(settings.of(capability)));
}

}  // namespace berth::serve
