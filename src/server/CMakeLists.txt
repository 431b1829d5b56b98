find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(listener REQUIRED IMPORTED_TARGET libmicrohttpd gnutls)

berth_layer(server USES app report PRIVATE nlohmann_json::nlohmann_json PkgConfig::listener)
berth_embed_web(berth_server kConsoleStyles console/styles/console.css)
berth_embed_web(berth_server kConsoleScript console/main.ts)
