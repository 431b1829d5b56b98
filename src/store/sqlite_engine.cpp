#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <utility>

#include "store/engine.h"
#include "store/sqlite_file.h"

namespace berth {
namespace {

// SQLite's own handler backs off to 100 ms between tries, and so starves behind a busy thread.
int wait_for_lock(void* /*unused*/, int tries) {
  constexpr int kMostTries = 10'000;
  if (tries >= kMostTries) return 0;
  sqlite3_sleep(1);
  return 1;
}

int bind(sqlite3_stmt* statement, int index, const Database::Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value))
    return sqlite3_bind_int64(statement, index, *integer);
  if (const auto* real = std::get_if<double>(&value)) return sqlite3_bind_double(statement, index, *real);
  const auto* text = std::get_if<std::string_view>(&value);
  if (text == nullptr) return sqlite3_bind_null(statement, index);
  return sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(), nullptr,
                             SQLITE_UTF8);
}

class SqliteRow : public Database::Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool is_null(int column) const override { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
  std::int64_t integer(int column) const override { return sqlite3_column_int64(statement_, column); }
  double real(int column) const override { return sqlite3_column_double(statement_, column); }
  std::string text(int column) const override {
    const auto* letters = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return letters == nullptr ? std::string()
                              : std::string(letters, sqlite3_column_bytes(statement_, column));
  }

 private:
  sqlite3_stmt* statement_;
};

void create_file(const std::filesystem::path& path) {
  std::error_code failure;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), failure);
  if (failure) throw StorageError(path.parent_path().string(), failure.message());
  // The records may hold VMs' definitions, so they are not for every user to read.
  constexpr mode_t kMode = 0660;
  // Closing a file drops the whole process's locks on it, so no other thread may have opened it by then.
  static std::mutex mutex;
  const std::scoped_lock alone(mutex);
  if (const int file = open(path.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, kMode); file >= 0) close(file);
}

class SqliteEngine : public Engine {
 public:
  explicit SqliteEngine(std::filesystem::path path) : path_(std::move(path)) {
    if (path_ != ":memory:") create_file(path_);
    sqlite3* handle = nullptr;
    const int status = sqlite3_open(path_.c_str(), &handle);
    handle_.reset(handle);
    if (status != SQLITE_OK) fail();
    sqlite3_busy_handler(handle, wait_for_lock, nullptr);
    // With less, a power cut could bring back the journal of a committed transaction, and undo it.
    run_script("PRAGMA synchronous = EXTRA");
  }

  std::string name() const override { return path_; }

  std::int64_t run(std::string_view sql, Database::Values values, const OnRow& on_row) override {
    require_live_transaction();
    auto taken = take_statement(sql);
    sqlite3_stmt* statement = taken.mapped().get();
    int index = 0;
    for (const Database::Value& value : values) {
      if (bind(statement, ++index, value) != SQLITE_OK) fail();
    }
    for (int status = sqlite3_step(statement); status != SQLITE_DONE; status = sqlite3_step(statement)) {
      if (status != SQLITE_ROW) fail();
      if (on_row) on_row(SqliteRow(statement));
    }
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    if (prepared_.size() < kMostPrepared) prepared_.insert(std::move(taken));
    return sqlite3_changes64(handle_.get());
  }

  void begin() override {
    run_script("BEGIN IMMEDIATE");
    begun_ = true;
  }

  void commit() override {
    require_live_transaction();
    run_script("COMMIT");
    begun_ = false;
  }

  void roll_back() noexcept override {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    begun_ = false;
  }

  std::int64_t version() override {
    std::int64_t version = 0;
    // One statement, since another thread may be creating the schema.
    run("SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_user_version, pragma_application_id",
        {}, [&](const Database::Row& row) {
          if (row.integer(1) != kSqliteApplicationId && row.integer(2) > 0)
            throw StorageError(path_.string(), "is another program's database");
          version = row.integer(0);
        });
    return version;
  }

  void take_step(const char* script, std::int64_t new_version) override {
    run_script(script);
    run_script(
        fmt::format("PRAGMA user_version = {}; PRAGMA application_id = {}", new_version, kSqliteApplicationId)
            .c_str());
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;
  using Statements = std::map<std::string, Statement, std::less<>>;
  static constexpr std::size_t kMostPrepared = 200;

  // Parsing takes longer than running most statements. One in use is off the list, since a row's reader may
  // run the same again.
  Statements::node_type take_statement(std::string_view sql) {
    auto found = prepared_.find(sql);
    if (found == prepared_.end()) {
      sqlite3_stmt* statement = nullptr;
      if (sqlite3_prepare_v2(handle_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr) !=
          SQLITE_OK)
        fail();
      found = prepared_.emplace(sql, Statement(statement, sqlite3_finalize)).first;
    }
    return prepared_.extract(found);
  }

  // A full disk makes SQLite roll back by itself, and later statements would then each commit alone.
  void require_live_transaction() const {
    if (begun_ && sqlite3_get_autocommit(handle_.get()) != 0)
      throw StorageError(path_.string(), "an earlier failure ended the transaction");
  }

  void run_script(const char* sql) {
    if (sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) fail();
  }

  [[noreturn]] void fail() const { throw StorageError(path_.string(), sqlite3_errmsg(handle_.get())); }

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
  Statements prepared_;
  bool begun_ = false;
};

}  // namespace

std::unique_ptr<Engine> open_sqlite(const std::filesystem::path& file) {
  return std::make_unique<SqliteEngine>(file);
}

}  // namespace berth
