// Berth's own records for any number of clusters, in an SQLite file or in PostgreSQL. Each thread needs a
// Database of its own. docs/storage.md says which SQL both take.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "store/state_place.h"
#include "store/storage_error.h"

namespace berth {

class Engine;

// Every failure is a StorageError. After a lost connection, the next call outside a transaction reconnects.
class Database {
 public:
  using Value = std::variant<std::monostate, std::int64_t, double, std::string_view>;
  using Values = std::initializer_list<Value>;

  class Row {
   public:
    virtual ~Row() = default;
    virtual bool is_null(int column) const = 0;
    virtual std::int64_t integer(int column) const = 0;
    virtual double real(int column) const = 0;
    virtual std::string text(int column) const = 0;
  };

  // Creates the file and its folder, and brings an older schema up to date. It refuses a newer one.
  explicit Database(std::filesystem::path path);
  explicit Database(const StatePlace& place);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const StatePlace& place() const { return place_; }
  // The file, or for PostgreSQL a name that is fit for messages.
  const std::filesystem::path& path() const { return path_; }
  // Whether it is PostgreSQL, which other machines can reach too.
  bool is_shared() const { return !place_.postgres.empty(); }

  // One statement, with a value for each `?` or `?N`. Returns how many rows it changed.
  std::int64_t run(std::string_view sql, Values values = {},
                   const std::function<void(const Row&)>& on_row = {});
  // The first column of the first row.
  std::optional<std::int64_t> integer(std::string_view sql, Values values = {});

  // All or nothing, and on disk when it returns. Transactions may nest. No one else can write meanwhile, so
  // `work` must not wait for anything but the records.
  void transaction(const std::function<void()>& work);

 private:
  void migrate();

  StatePlace place_;
  std::filesystem::path path_;
  std::unique_ptr<Engine> engine_;
  bool in_transaction_ = false;
};

}  // namespace berth
