find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)

berth_layer(store USES control formats io PRIVATE PostgreSQL::PostgreSQL SQLite::SQLite3)
