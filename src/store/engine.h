// What a Database needs of SQLite or PostgreSQL.
#pragma once

#include "store/database.h"

namespace berth {

class Engine {
 public:
  using OnRow = std::function<void(const Database::Row&)>;

  virtual ~Engine() = default;

  virtual std::string name() const = 0;
  virtual std::int64_t run(std::string_view sql, Database::Values values, const OnRow& on_row) = 0;

  // It waits until every other writer has ended.
  virtual void begin() = 0;
  virtual void commit() = 0;
  virtual void roll_back() noexcept = 0;

  // How many of the schema's steps have been taken. It refuses another program's database.
  virtual std::int64_t version() = 0;
  // In a transaction.
  virtual void take_step(const char* script, std::int64_t new_version) = 0;
};

std::unique_ptr<Engine> open_sqlite(const std::filesystem::path& file);
std::unique_ptr<Engine> open_postgres(const std::string& address);

}  // namespace berth
