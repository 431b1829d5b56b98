#include "store/database.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <memory>
#include <utility>

#include "base/error.h"
#include "store/schema.h"

namespace berth {
namespace {

constexpr int kBusyTimeoutMs = 10'000;
// "BRTH", so that another program's database is never taken for Berth's.
constexpr std::int64_t kApplicationId = 0x42525448;

int bind(sqlite3_stmt* statement, int index, const Database::Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value))
    return sqlite3_bind_int64(statement, index, *integer);
  if (const auto* real = std::get_if<double>(&value)) return sqlite3_bind_double(statement, index, *real);
  const auto* text = std::get_if<std::string_view>(&value);
  if (text == nullptr) return sqlite3_bind_null(statement, index);
  return sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(), nullptr,
                             SQLITE_UTF8);
}

}  // namespace

bool Database::Row::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}
std::int64_t Database::Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }
double Database::Row::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string Database::Row::text(int column) const {
  const auto* letters = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return letters == nullptr ? std::string() : std::string(letters, sqlite3_column_bytes(statement_, column));
}

Database::Database(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code failure;
  if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path(), failure);
  if (failure) throw InputError(path_.parent_path().string(), failure.message());
  // The records may hold VMs' definitions, so they are not for every user to read.
  constexpr mode_t kMode = 0660;
  if (const int file = path_ == ":memory:" ? -1 : open(path_.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, kMode);
      file >= 0)
    close(file);
  try {
    if (sqlite3_open(path_.c_str(), &handle_) != SQLITE_OK) fail();
    sqlite3_busy_timeout(handle_, kBusyTimeoutMs);
    run_script("PRAGMA synchronous = FULL");
    migrate();
  } catch (...) {
    sqlite3_close(handle_);
    throw;
  }
}

Database::~Database() { sqlite3_close(handle_); }

void Database::migrate() {
  const auto newest = std::ssize(schema_steps());
  const auto version = [this] { return integer("PRAGMA user_version").value_or(0); };
  if (integer("PRAGMA application_id") != kApplicationId && integer("SELECT count(*) FROM sqlite_master") > 0)
    throw InputError(path_.string(), "is another program's database");
  if (version() > newest) {
    throw InputError(
        path_.string(),
        fmt::format("has version {}, and this Berth knows only up to {}; upgrade Berth", version(), newest));
  }
  if (version() == newest) return;
  transaction([&] {
    for (const char* step : schema_steps().subspan(version())) run_script(step);
    run_script(
        fmt::format("PRAGMA user_version = {}; PRAGMA application_id = {}", newest, kApplicationId).c_str());
  });
}

std::int64_t Database::run(std::string_view sql, Values values,
                           const std::function<void(const Row&)>& on_row) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_, sql.data(), static_cast<int>(sql.size()), &statement, nullptr) != SQLITE_OK)
    fail();
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement, sqlite3_finalize);
  int index = 0;
  for (const Value& value : values) {
    if (bind(statement, ++index, value) != SQLITE_OK) fail();
  }
  for (int status = sqlite3_step(statement); status != SQLITE_DONE; status = sqlite3_step(statement)) {
    if (status != SQLITE_ROW) fail();
    if (on_row) on_row(Row(statement));
  }
  return sqlite3_changes64(handle_);
}

std::optional<std::int64_t> Database::integer(std::string_view sql, Values values) {
  std::optional<std::int64_t> first;
  run(sql, values, [&first](const Row& row) {
    if (!first && !row.is_null(0)) first = row.integer(0);
  });
  return first;
}

void Database::transaction(const std::function<void()>& work) {
  if (in_transaction_) {
    work();
    return;
  }
  run_script("BEGIN IMMEDIATE");
  in_transaction_ = true;
  try {
    work();
    run_script("COMMIT");
  } catch (...) {
    in_transaction_ = false;
    sqlite3_exec(handle_, "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
  in_transaction_ = false;
}

void Database::run_script(const char* sql) {
  if (sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

void Database::fail() const { throw InputError(path_.string(), sqlite3_errmsg(handle_)); }

}  // namespace berth
