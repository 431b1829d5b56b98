find_package(SQLite3 REQUIRED)

berth_layer(store USES control formats io PRIVATE SQLite::SQLite3)
