find_package(PkgConfig REQUIRED)
pkg_check_modules(libvirt REQUIRED IMPORTED_TARGET libvirt)
find_package(pugixml REQUIRED)
find_package(yaml-cpp REQUIRED)

berth_layer(platforms USES control formats io PRIVATE PkgConfig::libvirt pugixml::pugixml yaml-cpp)
