find_package(date REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

berth_layer(formats USES decide
            PRIVATE ${CSV_LIBRARY} date::date nlohmann_json::nlohmann_json SQLite::SQLite3 ZLIB::ZLIB)
