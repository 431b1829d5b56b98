// The bundles built from web/. Each is defined by a berth_embed_web() line in CMakeLists.txt.
#pragma once

#include <string_view>

namespace berth {

extern const std::string_view kReportStyles;
extern const std::string_view kComparisonScript;
extern const std::string_view kForecastScript;
extern const std::string_view kScaleScript;
extern const std::string_view kConsoleStyles;
extern const std::string_view kConsoleScript;

}  // namespace berth
