set(BERTH_NODE_PATH /usr/share/nodejs CACHE PATH "The folder that holds chart.js")
find_program(ESBUILD esbuild REQUIRED)

# berth_embed_web(<target> <symbol> <entry>)
# Bundles web/<entry> and compiles it into <target>, as the string that report/web_assets.h declares.
function(berth_embed_web target symbol entry)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*)
  cmake_path(GET entry EXTENSION LAST_ONLY extension)
  string(REPLACE ".ts" ".js" extension ${extension})
  set(bundle ${PROJECT_BINARY_DIR}/web/${symbol}${extension})
  set(source ${PROJECT_BINARY_DIR}/web/${symbol}.cpp)
  set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(
    OUTPUT ${source}
    BYPRODUCTS ${bundle}
    # Legal comments are the licence notices of the libraries in the bundle.
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${BERTH_NODE_PATH}
            ${ESBUILD} ${entry} --bundle --minify --target=es2020 --legal-comments=inline
            --log-level=warning --outfile=${bundle}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DINPUT=${bundle} -DOUTPUT=${source} -P ${embed}
    DEPENDS ${inputs} ${embed}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web
    COMMENT "Bundling web/${entry}"
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
