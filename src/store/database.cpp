#include "store/database.h"

#include <fmt/core.h>

#include <utility>

#include "store/engine.h"
#include "store/schema.h"

namespace berth {

Database::Database(std::filesystem::path path) : Database(StatePlace{.file = std::move(path)}) {}

Database::Database(const StatePlace& place)
    : place_(place), engine_(is_shared() ? open_postgres(place.postgres) : open_sqlite(place.file)) {
  path_ = engine_->name();
  migrate();
}

Database::~Database() = default;

void Database::migrate() {
  const auto newest = std::ssize(schema_steps());
  const auto known_version = [&] {
    const std::int64_t version = engine_->version();
    if (version >= 0 && version <= newest) return version;
    throw StorageError(
        path_.string(),
        fmt::format("has version {}, and this Berth knows only up to {}; upgrade Berth", version, newest));
  };
  if (known_version() == newest) return;
  transaction([&] {
    // Another process may have taken the steps meanwhile.
    for (std::int64_t version = known_version(); version < newest; ++version)
      engine_->take_step(schema_steps()[version], version + 1);
  });
}

std::int64_t Database::run(std::string_view sql, Values values,
                           const std::function<void(const Row&)>& on_row) {
  return engine_->run(sql, values, on_row);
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
  engine_->begin();
  in_transaction_ = true;
  try {
    work();
    engine_->commit();
  } catch (...) {
    in_transaction_ = false;
    engine_->roll_back();
    throw;
  }
  in_transaction_ = false;
}

}  // namespace berth
