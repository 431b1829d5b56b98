find_package(nlohmann_json REQUIRED)

berth_layer(report USES base PRIVATE nlohmann_json::nlohmann_json)
