find_library(XGBOOST xgboost REQUIRED)
find_package(nlohmann_json REQUIRED)
berth_layer(predict USES fleet PRIVATE ${XGBOOST} nlohmann_json::nlohmann_json)
