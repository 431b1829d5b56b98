# The standard headers take over a third of the time that a file needs, so every build precompiles them.
function(berth_header_set name options)
  set(source ${PROJECT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT ${source})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_compile_options(${name} PRIVATE ${options})
  target_precompile_headers(${name} PRIVATE <algorithm> <cmath> <filesystem> <fmt/format.h> <functional> <map>
                            <memory> <optional> <ranges> <set> <span> <string> <vector> ${ARGN})
endfunction()

function(berth_use_headers target headers)
  target_precompile_headers(${target} REUSE_FROM ${headers})
endfunction()

# The layers from io on mostly wait for other programs, so less time goes into optimising them.
set(wiring_level -O1)

berth_header_set(source_headers "")
berth_header_set(wiring_headers ${wiring_level})
if(BERTH_SANITIZE)
  berth_header_set(sanitized_headers "${sanitizer_options}")
endif()
if(BERTH_TESTS)
  find_package(GTest REQUIRED)
  berth_header_set(test_headers -O0 <gmock/gmock.h>)
  # A precompiled header is used only under the same definitions.
  target_link_libraries(test_headers PRIVATE GTest::gmock)
endif()
