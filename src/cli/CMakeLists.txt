find_package(CLI11 REQUIRED)

berth_layer(cli USES server PRIVATE CLI11::CLI11)
set_source_files_properties(commands.cpp PROPERTIES COMPILE_DEFINITIONS BERTH_VERSION="${PROJECT_VERSION}")
# Parsing runs once, so optimising CLI11 would only lengthen the build.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

# Of a template's copies the linker keeps the first, so the best optimised must come first.
get_property(optimised_objects GLOBAL PROPERTY BERTH_OPTIMISED_OBJECTS)
add_executable(berth main.cpp ${optimised_objects})
target_link_libraries(berth PRIVATE berth_cli)
set_target_properties(berth PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
