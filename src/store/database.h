// Berth's own records, in one SQLite file for any number of clusters. For one thread at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace berth {

// Every failure is an InputError that names the file.
class Database {
 public:
  using Value = std::variant<std::monostate, std::int64_t, double, std::string_view>;
  using Values = std::initializer_list<Value>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    bool is_null(int column) const;
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  // Creates the file and its folder, and brings an older schema up to date. It refuses a newer one.
  explicit Database(std::filesystem::path path);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const std::filesystem::path& path() const { return path_; }

  // One statement, with a value for each `?`. Returns how many rows it changed.
  std::int64_t run(std::string_view sql, Values values = {},
                   const std::function<void(const Row&)>& on_row = {});
  // The first column of the first row.
  std::optional<std::int64_t> integer(std::string_view sql, Values values = {});

  // All or nothing, and on disk when it returns. Transactions may nest.
  void transaction(const std::function<void()>& work);

 private:
  void migrate();
  void run_script(const char* sql);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  sqlite3* handle_ = nullptr;
  bool in_transaction_ = false;
};

}  // namespace berth
