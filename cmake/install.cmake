include(GNUInstallDirs)

install(TARGETS berth)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)
install(FILES packaging/berth.toml DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES packaging/monitoring/alerts.yaml packaging/monitoring/dashboard.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/berth)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

# berth_install_output(<file> <argument>...)
# Installs what the program prints when it is run with these arguments.
function(berth_install_output file)
  cmake_path(GET file FILENAME name)
  cmake_path(GET file PARENT_PATH folder)
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:berth>]] ${ARGN} OUTPUT_FILE [[${generated}/${name}]]
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${generated}/${name} DESTINATION ${folder})
endfunction()

berth_install_output(${CMAKE_INSTALL_MANDIR}/man1/berth.1 manual)
berth_install_output(${CMAKE_INSTALL_DATADIR}/bash-completion/completions/berth completion bash)
berth_install_output(${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_berth completion zsh)
berth_install_output(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/berth.fish completion fish)

# The unit names the program by its path, which --prefix may change after configuring.
install(CODE "cmake_path(APPEND CMAKE_INSTALL_PREFIX [[${CMAKE_INSTALL_BINDIR}]] berth OUTPUT_VARIABLE program)
              configure_file([[${PROJECT_SOURCE_DIR}/packaging/berth.service.in]] [[${generated}/berth.service]] @ONLY)")
install(FILES ${generated}/berth.service DESTINATION lib/systemd/system)
