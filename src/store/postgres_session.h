// One connection to PostgreSQL, on which no call waits for ever.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/units.h"
#include "store/engine.h"

struct pg_conn;

namespace berth {

inline constexpr const char* kPostgresName = "PostgreSQL";

// A statement waited longer for a lock than the session's lock_timeout.
class LockTimeout : public StorageError {
 public:
  using StorageError::StorageError;
};

// Every failure is a StorageError. A session that is lost stays lost.
class PostgresSession {
 public:
  // It gives the server up once that has been silent for `patience_ms`.
  PostgresSession(const std::string& address, Millis patience_ms);

  // One statement with $1, $2 and so on. Returns how many rows it concerned.
  std::int64_t run(const std::string& sql, Database::Values values = {}, const Engine::OnRow& on_row = {});
  // Any number of statements, in one round trip.
  void run_script(const std::string& sql);

  // It also notices, without waiting, a server that has hung up since the last statement.
  bool is_open();
  // In a transaction that no failure has ended.
  bool can_commit() const;
  void set_patience(Millis patience_ms) { patience_ms_ = patience_ms; }

 private:
  pg_conn* handle() const;
  std::int64_t collect(const Engine::OnRow& on_row);
  void await_socket(bool for_writing);
  [[noreturn]] void lose(const std::string& cause);
  [[noreturn]] void lose_to_libpq();

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
  Millis patience_ms_;
};

// Advisory locks belong to a whole database, so their keys tell its schemas apart.
std::int64_t advisory_key(const std::string& schema, std::string_view name);

// The rows of pg_locks for whoever holds the advisory lock whose key is the statement's first value.
inline constexpr std::string_view kAdvisoryHolders =
    "pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 1 "
    "AND (classid::bigint << 32 | objid::bigint) = ?1 "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

}  // namespace berth
