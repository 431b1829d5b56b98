find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(listener REQUIRED IMPORTED_TARGET libmicrohttpd gnutls)

berth_layer(server USES app report PRIVATE nlohmann_json::nlohmann_json PkgConfig::listener yaml-cpp)
berth_embed_web(berth_server kConsoleStyles console/styles/console.css)
berth_embed_web(berth_server kConsoleScript console/main.ts)
set_source_files_properties(routes/status_routes.cpp PROPERTIES COMPILE_DEFINITIONS BERTH_VERSION="${PROJECT_VERSION}")

file(GLOB descriptions CONFIGURE_DEPENDS api/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptions})
foreach(description ${descriptions})
  file(READ ${description} text)
  string(APPEND stream "---\n${text}")
endforeach()
file(CONFIGURE OUTPUT api_descriptions.cpp @ONLY CONTENT [[
#include "server/openapi.h"
constinit const std::string_view berth::serve::kApiDescriptions = R"embedded(@stream@)embedded";
]])
target_sources(berth_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/api_descriptions.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/api_descriptions.cpp
                            PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
