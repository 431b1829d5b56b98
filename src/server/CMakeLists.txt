find_package(nlohmann_json REQUIRED)

berth_layer(server USES app report PRIVATE nlohmann_json::nlohmann_json)
berth_embed_web(berth_server kConsoleStyles console/styles/console.css)
berth_embed_web(berth_server kConsoleScript console/main.ts)
