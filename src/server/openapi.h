#pragma once

#include <string>
#include <string_view>

namespace berth::serve {

// The files of server/api/, as one stream of YAML documents. CMakeLists.txt defines it.
extern const std::string_view kApiDescriptions;

// Those, merged into one JSON document.
const std::string& openapi_json();

}  // namespace berth::serve
