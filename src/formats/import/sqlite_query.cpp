#include "formats/import/sqlite_query.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cmath>
#include <optional>
#include <utility>

#include "base/error.h"
#include "formats/numbers.h"
#include "formats/text.h"

namespace berth {

SqliteQuery::SqliteQuery(const std::filesystem::path& path, std::string table, std::string_view columns)
    : file_(path.string()),
      table_(std::move(table)),
      database_(nullptr, sqlite3_close),
      statement_(nullptr, sqlite3_finalize) {
  sqlite3* database = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  if (status != SQLITE_OK) fail_to_read();
  // A view can compute rows without end.
  sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);

  sqlite3_stmt* statement = nullptr;
  const std::string sql = fmt::format("SELECT {} FROM {}", columns, table_);
  if (sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) fail_to_read();
  statement_.reset(statement);
}

bool SqliteQuery::next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) fail_to_read();
  ++row_;
  return status == SQLITE_ROW;
}

bool SqliteQuery::is_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::string_view SqliteQuery::text(int column) const {
  const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

double SqliteQuery::number(int column, double least, double most) const {
  const int type = sqlite3_column_type(statement_.get(), column);
  if (type == SQLITE_NULL) fail(column, "is empty");
  const std::optional<double> value = type == SQLITE_INTEGER || type == SQLITE_FLOAT
                                          ? sqlite3_column_double(statement_.get(), column)
                                          : plain_number(text(column));
  if (!value || *value < least || *value > most)
    fail(column, fmt::format("{} is not a number from {} to {}", in_quotes(text(column)), least, most));
  return *value;
}

std::int64_t SqliteQuery::whole_number(int column) const {
  constexpr double kLargestExact = 1e15;
  const double value = number(column, -kLargestExact, kLargestExact);
  if (value != std::floor(value)) fail(column, fmt::format("{} is not a whole number", value));
  return std::llround(value);
}

std::string SqliteQuery::place() const { return fmt::format("{}: table {}, row {}", file_, table_, row_); }

void SqliteQuery::fail(int column, const std::string& cause) const {
  throw InputError(place() + ": " + sqlite3_column_name(statement_.get(), column), cause);
}

void SqliteQuery::fail_to_read() const {
  const bool wrong_kind = sqlite3_errcode(database_.get()) == SQLITE_NOTADB;
  throw InputError(file_, fmt::format("cannot be read as SQLite: {}{}", sqlite3_errmsg(database_.get()),
                                      wrong_kind ? "; if it is an archive, unpack it first" : ""));
}

}  // namespace berth
