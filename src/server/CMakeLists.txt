find_package(nlohmann_json REQUIRED)

berth_layer(server USES app report PRIVATE nlohmann_json::nlohmann_json)
