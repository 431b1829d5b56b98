// Where Berth keeps its records.
#pragma once

#include <filesystem>
#include <string>

namespace berth {

struct StatePlace {
  // The SQLite file. With PostgreSQL it only names the folder for what stays on this machine.
  std::filesystem::path file;
  std::string postgres;  // A libpq connection string, which is a secret. Empty for SQLite.

  bool operator==(const StatePlace&) const = default;
};

}  // namespace berth
