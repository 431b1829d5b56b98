// Where a test keeps its records: in its folder, or in PostgreSQL when the live suite runs it again.
#pragma once

#include <cstdlib>
#include <string>

#include "store/database.h"
#include "support/temp_dir.h"

namespace berth {

// Of a server that can be thrown away, as "host=... dbname=...". Null if there is none.
inline const char* test_postgres() { return secure_getenv("BERTH_TEST_POSTGRES"); }

// The same for each call with one folder.
inline StatePlace test_place(const TempDir& dir) {
  if (test_postgres() == nullptr) return {.file = dir / "berth.db"};
  const std::string schema = '"' + dir.path().filename().string() + '"';
  Database(StatePlace{.postgres = test_postgres()}).run("CREATE SCHEMA IF NOT EXISTS " + schema);
  return {.postgres = std::string(test_postgres()) + " options=-csearch_path=" + schema};
}

}  // namespace berth
