find_library(XGBOOST xgboost REQUIRED)
find_library(NLOPT nlopt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)

berth_layer(predict USES fleet PRIVATE ${XGBOOST} ${NLOPT} Eigen3::Eigen nlohmann_json::nlohmann_json)
# Eigen would otherwise order its sums by the processor's cache sizes, and results would differ by machine.
set_source_files_properties(load/gp/solver.cpp load/neural/network.cpp load/neural/periods.cpp
                            PROPERTIES COMPILE_DEFINITIONS EIGEN_NO_CPUID)
