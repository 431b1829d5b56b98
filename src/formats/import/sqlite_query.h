// One query over a SQLite file, which is opened read-only.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace berth {

// Every failure is an InputError that names the file, and for a value also the table, row and column.
class SqliteQuery {
 public:
  // Selects `columns`, which are separated by commas, from every row of `table`.
  SqliteQuery(const std::filesystem::path& path, std::string table, std::string_view columns);

  bool next();

  bool is_null(int column) const;
  std::string_view text(int column) const;  // Empty for NULL. Valid until the next row.
  double number(int column, double least, double most) const;
  std::int64_t whole_number(int column) const;

  std::string place() const;
  [[noreturn]] void fail(int column, const std::string& cause) const;

 private:
  [[noreturn]] void fail_to_read() const;

  std::string file_;
  std::string table_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  std::size_t row_ = 0;
};

}  // namespace berth
