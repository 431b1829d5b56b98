find_package(GTest REQUIRED)
include(GoogleTest)

# One test program per layer, from the folder of the same name.
get_property(layers GLOBAL PROPERTY BERTH_LAYERS)
foreach(layer ${layers})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${layer}_tests ${sources})
  target_include_directories(${layer}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${layer}_tests PRIVATE BERTH_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
  # Optimising test bodies costs more time than running them.
  target_compile_options(${layer}_tests PRIVATE -O0)
  target_link_libraries(${layer}_tests PRIVATE berth_${layer} GTest::gmock GTest::gtest_main)
  berth_use_headers(${layer}_tests test_headers)
  gtest_discover_tests(${layer}_tests TEST_PREFIX ${layer}/ DISCOVERY_MODE PRE_TEST)
endforeach()

target_compile_definitions(predict_tests
                           PRIVATE BERTH_SKLEARN_GP="${CMAKE_CURRENT_SOURCE_DIR}/predict/sklearn_gp.py")

find_program(PYTHON python3 REQUIRED)
add_test(NAME scripts/lint COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/scripts/lint_test.py)
set_tests_properties(scripts/lint PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts)

# berth_python_tests(<folder>)
# Registers each <folder>/*_test.py. It finds the program in $BERTH, and exits with 77 to be skipped.
function(berth_python_tests folder)
  file(GLOB scripts CONFIGURE_DEPENDS ${folder}/*_test.py)
  set(environment BERTH=$<TARGET_FILE:berth> BERTH_BUILD=${PROJECT_BINARY_DIR}
                  PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${CMAKE_CURRENT_SOURCE_DIR}/platforms)
  foreach(script ${scripts})
    cmake_path(GET script STEM name)
    add_test(NAME ${folder}/${name} COMMAND /usr/bin/python3 -B ${script})
    set_tests_properties(${folder}/${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
  endforeach()
endfunction()

foreach(folder io platforms cli stored)
  berth_python_tests(${folder})
endforeach()
# The manual's examples repeat what the other tests do under the sanitizers, and are slow there.
if(NOT BERTH_SANITIZE)
  berth_python_tests(docs)
endif()

add_executable(http_probe support/http_probe.cpp)
target_link_libraries(http_probe PRIVATE berth_io)
add_executable(adapter_probe support/adapter_probe.cpp)
target_compile_options(adapter_probe PRIVATE -O0)
target_link_libraries(adapter_probe PRIVATE berth_platforms)
add_executable(openstack_probe support/openstack_probe.cpp)
target_link_libraries(openstack_probe PRIVATE berth_platforms)

# The auditor needs Debian's pandas, which another python3 on the path would not see.
add_test(NAME scripts/audit COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/scripts/audit_test.py
                                    $<TARGET_FILE:berth>)
set_tests_properties(scripts/audit PROPERTIES SKIP_RETURN_CODE 77)
