find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)

berth_layer(io USES base PRIVATE CURL::libcurl OpenSSL::SSL PkgConfig::microhttpd)
