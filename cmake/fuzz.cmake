# Clang compiles only the parsers. Whatever else they call comes from the release build's libraries.
set(fuzzed_sources
    base/ formats/ config/ decide/scale/ "predict/lifetime/(saved_model|model|survival)"
    "predict/load/(auto|calibration|metric|naive|per_metric|quantiles|gp/gp_model|neural/starix|neural/peak)"
    io/basic_auth io/page_server
    platforms/connection platforms/yaml_file platforms/.*/settings platforms/libvirt/.*xml
    platforms/proxmox/fields
    platforms/kubernetes/autoscalers platforms/kubernetes/workloads platforms/openstack/flavor
    platforms/openstack/server\\.
    server/route\\. server/http/router server/http/browser_guards server/routes/placement_body
    cli/arguments cli/weights_option)
list(JOIN fuzzed_sources | fuzzed_sources)

set(fuzz_checks -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                -fno-sanitize=null,alignment,vptr,function,object-size)
# GCC is the judge of warnings. A time in the precompiled header would defeat ccache.
add_compile_options(${fuzz_checks} -fsanitize=fuzzer-no-link -D_GLIBCXX_ASSERTIONS -O1 -gline-tables-only -w
                    "SHELL:-Xclang -fno-pch-timestamp")
add_link_options(${fuzz_checks} -fsanitize=fuzzer)
# The two builds' libraries call each other, so no order of them would do.
add_link_options(LINKER:--start-group)
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -Wl,--end-group")

# berth_add_fuzzed_sources(<layer> <source>...)
function(berth_add_fuzzed_sources layer)
  list(FILTER ARGN INCLUDE REGEX "/src/(${fuzzed_sources})")
  # A library needs a source, even if its layer has no parser.
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  target_sources(berth_${layer} PRIVATE ${ARGN} ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  target_link_libraries(berth_${layer} PRIVATE ${PROJECT_SOURCE_DIR}/build/src/${layer}/libberth_${layer}.a)
endfunction()
