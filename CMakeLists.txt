cmake_minimum_required(VERSION 3.25)
project(berth VERSION 0.1.0 LANGUAGES CXX)

option(BERTH_TESTS "Build the tests" OFF)
option(BERTH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BERTH_SANITIZE_ALL "Instrument the adapters and commands too" OFF)
option(BERTH_THREADED_TESTS "Gather the tests that use threads in one program" OFF)
option(BERTH_FUZZ "Build the parsers for libFuzzer; needs Clang, and the release build in build/" OFF)

include(cmake/compiler.cmake)
if(BERTH_FUZZ)
  include(cmake/fuzz.cmake)
endif()
include(cmake/layers.cmake)
include(cmake/web.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
include(cmake/precompiled.cmake)

# A layer links only layers listed before it.
foreach(layer base fleet check predict decide formats control simulate io platforms store report config app server cli)
  add_subdirectory(src/${layer})
endforeach()

include(cmake/install.cmake)

add_subdirectory(bench)

if(BERTH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BERTH_THREADED_TESTS)
  add_subdirectory(tests/tsan)
endif()
if(BERTH_TESTS OR BERTH_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
