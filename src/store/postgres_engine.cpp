#include <fmt/core.h>

#include <optional>
#include <utility>

#include "store/engine.h"
#include "store/postgres_session.h"
#include "store/postgres_text.h"

namespace berth {
namespace {

constexpr Millis kPatience = 15 * kSecond;
constexpr Millis kStepPatience = 10 * kMinute;
constexpr int kLockTries = 5;

// The server gives up a statement before Berth gives up the server.
constexpr const char* kSessionSettings =
    "SET statement_timeout = '12s'; SET lock_timeout = '2s'; SET idle_in_transaction_session_timeout = '10s';"
    "SET extra_float_digits = 1; SET standard_conforming_strings = on; SET jit = off;"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = "
    "'off'";

// Writers take turns by one advisory lock, as they do by SQLite's lock on its file.
class PostgresEngine : public Engine {
 public:
  explicit PostgresEngine(std::string address) : address_(std::move(address)) {}

  std::string name() const override { return kPostgresName; }

  std::int64_t run(std::string_view sql, Database::Values values, const OnRow& on_row) override {
    const std::string statement = postgres_statement(sql);
    if (begun_ || sql.starts_with("SELECT")) return session().run(statement, values, on_row);
    // A lone write must not land between a transaction's reading and its writing.
    begin();
    try {
      const std::int64_t rows = session().run(statement, values, on_row);
      commit();
      return rows;
    } catch (...) {
      roll_back();
      throw;
    }
  }

  void begin() override {
    for (int tries = 1; !try_to_begin(); ++tries) {
      if (tries == kLockTries)
        throw StorageError(kPostgresName, "another writer has held the records for 10s");
      evict_stalled_writer();
    }
  }

  void commit() override {
    // COMMIT would roll such a transaction back, and report success.
    if (!session().can_commit())
      throw StorageError(kPostgresName, "an earlier failure ended the transaction");
    session().run_script("COMMIT");
    begun_ = false;
  }

  void roll_back() noexcept override {
    begun_ = false;
    try {
      if (session_) session_->run_script("ROLLBACK");
    } catch (const std::exception&) {
      session_.reset();
    }
  }

  std::int64_t version() override {
    std::int64_t version = 0;
    run("SELECT count(*), count(*) FILTER (WHERE tablename = 'berth_schema') FROM pg_tables "
        "WHERE schemaname = current_schema()",
        {}, [&](const Database::Row& tables) {
          if (tables.integer(0) == 0) return;
          if (tables.integer(1) == 0)
            throw StorageError(kPostgresName,
                               "the schema holds another program's tables; give Berth a database of its own");
          run("SELECT max(version) FROM berth_schema", {},
              [&](const Database::Row& row) { version = row.integer(0); });
        });
    return version;
  }

  void take_step(const char* script, std::int64_t new_version) override {
    session().set_patience(kStepPatience);
    session().run_script(
        fmt::format("SET LOCAL statement_timeout = {}; CREATE TABLE IF NOT EXISTS berth_schema (version "
                    "BIGINT PRIMARY KEY);"
                    "{}; INSERT INTO berth_schema VALUES ({})",
                    kStepPatience, postgres_schema(script), new_version));
    session().set_patience(kPatience);
  }

 private:
  // A transaction is never carried over to a new session.
  PostgresSession& session() {
    if (session_ && (begun_ || session_->is_open())) return *session_;
    session_.reset();
    PostgresSession fresh(address_, kPatience);
    fresh.run_script(kSessionSettings);
    fresh.run("SELECT current_schema()", {}, [this](const Database::Row& row) {
      if (row.is_null(0)) throw StorageError(kPostgresName, "no schema of the search_path exists");
      writers_key_ = advisory_key(row.text(0), "writers");
    });
    return session_.emplace(std::move(fresh));
  }

  bool try_to_begin() {
    PostgresSession& open = session();
    try {
      open.run_script(fmt::format("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({})",
                                  writers_key_));
      begun_ = true;
    } catch (const LockTimeout&) {
      roll_back();
    } catch (...) {
      roll_back();
      throw;
    }
    return begun_;
  }

  // A frozen process would hold up every replica, and no timeout of the server's ends a wait to send to it.
  void evict_stalled_writer() {
    session().run(postgres_statement(fmt::format(
                      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = current_user "
                      "AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '5s' "
                      "AND pid IN (SELECT pid FROM {})",
                      kAdvisoryHolders)),
                  {writers_key_});
  }

  std::string address_;
  std::optional<PostgresSession> session_;
  std::int64_t writers_key_ = 0;
  bool begun_ = false;
};

}  // namespace

std::unique_ptr<Engine> open_postgres(const std::string& address) {
  return std::make_unique<PostgresEngine>(address);
}

}  // namespace berth
