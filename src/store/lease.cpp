#include "store/lease.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/blocked.h"
#include "base/error.h"
#include "base/random.h"
#include "io/clock.h"

namespace berth {

std::string operator_name() {
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return fmt::format("{}@{}", found != nullptr ? found->pw_name : std::to_string(geteuid()), machine.data());
}

Lease::Lease(Database& records, std::string cluster) : records_(records), cluster_(std::move(cluster)) {
  if (!std::filesystem::is_regular_file(records.path()))
    throw InputError("state", "Berth cannot act without a file for its journal; set `state` in berth.toml");
  const std::string path = fmt::format("{}.{:016x}.lock", std::filesystem::canonical(records.path()).string(),
                                       Random(0, cluster_)());
  constexpr mode_t kMode = 0666;
  lock_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kMode);
  if (lock_ < 0) throw InputError(path, std::generic_category().message(errno));
  try {
    take();
  } catch (...) {
    close(lock_);
    throw;
  }
}

Lease::~Lease() { close(lock_); }

void Lease::release() {
  token_ = 0;
  flock(lock_, LOCK_UN);
}

void Lease::take() {
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    std::string holder = "another process";
    records_.run("SELECT holder FROM leases WHERE cluster = ?", {cluster_},
                 [&](const Database::Row& row) { holder = row.text(0); });
    throw Blocked(fmt::format("{} is already acting on {}; wait for it to end", holder, cluster_));
  }
  const std::string holder = fmt::format("process {} of {}", getpid(), operator_name());
  records_.transaction([&] {
    token_ = records_.integer("SELECT token FROM leases WHERE cluster = ?", {cluster_}).value_or(0) + 1;
    records_.run("DELETE FROM leases WHERE cluster = ?", {cluster_});
    records_.run("INSERT INTO leases VALUES (?, ?, ?, ?)", {cluster_, token_, holder, wall_clock()});
  });
}

void Lease::renew() {
  if (records_.run("UPDATE leases SET renewed = ? WHERE cluster = ? AND token = ?",
                   {wall_clock(), cluster_, token_}) == 0)
    throw Blocked(fmt::format("another process has taken over {}, so this one stops", cluster_));
}

}  // namespace berth
