# The standard headers take over a third of the time that a file needs. Only the sanitizer build
# precompiles them: the release build then still proves each file's includes, and clang-tidy can read it.
function(berth_header_set name level)
  set(source ${PROJECT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT ${source})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_compile_options(${name} PRIVATE ${level})
  target_precompile_headers(${name} PRIVATE <algorithm> <cmath> <filesystem> <fmt/format.h> <functional> <map>
                            <memory> <optional> <ranges> <set> <span> <string> <vector> ${ARGN})
endfunction()

function(berth_use_headers target headers)
  if(BERTH_SANITIZE)
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

if(BERTH_SANITIZE)
  berth_header_set(source_headers -O1)
  berth_header_set(wiring_headers -Og)
  find_package(GTest REQUIRED)
  berth_header_set(test_headers -O0 <gmock/gmock.h>)
  # A precompiled header is used only under the same definitions.
  target_link_libraries(test_headers PRIVATE GTest::gmock)
endif()
