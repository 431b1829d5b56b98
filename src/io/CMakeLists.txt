find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)

berth_layer(io USES base PRIVATE CURL::libcurl OpenSSL::SSL)
