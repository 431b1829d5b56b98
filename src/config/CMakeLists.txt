find_package(date REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

berth_layer(config USES platforms store report PRIVATE PkgConfig::toml date::date-tz)
