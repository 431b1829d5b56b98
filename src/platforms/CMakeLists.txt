find_package(PkgConfig REQUIRED)
pkg_check_modules(libvirt REQUIRED IMPORTED_TARGET libvirt)
find_package(pugixml REQUIRED)
find_package(yaml-cpp REQUIRED)

berth_layer(platforms USES control formats io PRIVATE PkgConfig::libvirt pugixml::pugixml yaml-cpp)
# GCC 12 takes long strings here for overruns of std::string's small buffer.
set_source_files_properties(openstack/diagnosis.cpp shell/host_shell.cpp PROPERTIES COMPILE_OPTIONS -Wno-array-bounds)
