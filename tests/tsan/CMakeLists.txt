# One program of the test files that mention threads or the service, since the others would find nothing.
file(GLOB candidates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/*/*_test.cpp)
foreach(candidate ${candidates})
  file(STRINGS ${candidate} signs REGEX "thread|parallel_for|std::async|#include \"app/(serve|scale)/" LIMIT_COUNT 1)
  if(signs)
    list(APPEND sources ${candidate})
  endif()
endforeach()

find_package(GTest REQUIRED)
add_executable(threaded_tests ${sources})
target_include_directories(threaded_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(threaded_tests PRIVATE BERTH_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_compile_options(threaded_tests PRIVATE -O0)
target_link_libraries(threaded_tests PRIVATE berth_cli GTest::gmock GTest::gtest_main)
berth_use_headers(threaded_tests test_headers)
gtest_discover_tests(threaded_tests TEST_PREFIX tsan/ DISCOVERY_MODE PRE_TEST)

add_test(NAME tsan/load COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/load_test.py)
set_tests_properties(tsan/load PROPERTIES ENVIRONMENT
                     "BERTH=$<TARGET_FILE:berth>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")

# Unless Eigen's loops are inlined, fitting a model takes so long that the tests time out.
set(load_models ${PROJECT_SOURCE_DIR}/src/predict/load)
set_property(SOURCE ${load_models}/gp/solver.cpp ${load_models}/neural/network.cpp TARGET_DIRECTORY berth_predict
             APPEND PROPERTY COMPILE_OPTIONS -O2)
