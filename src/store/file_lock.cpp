// A lock on a file beside SQLite's, which the kernel drops when the process dies.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "store/lease_lock.h"
#include "store/sqlite_file.h"

namespace berth {
namespace {

class FileLock : public LeaseLock {
 public:
  explicit FileLock(const std::string& path)
      : file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kMode)) {
    if (file_ < 0) throw StorageError(path, std::generic_category().message(errno));
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() override { close(file_); }

  bool try_take() override {
    mine_ = flock(file_, LOCK_EX | LOCK_NB) == 0;
    // No one can ask about a flock without taking it, so a second lock is there to be seen.
    if (mine_) control(F_OFD_SETLK, F_WRLCK);
    return mine_;
  }

  void release() override {
    control(F_OFD_SETLK, F_UNLCK);
    flock(file_, LOCK_UN);
    mine_ = false;
  }

  bool is_mine() override { return mine_; }
  bool is_taken() override { return mine_ || control(F_OFD_GETLK, F_WRLCK) != F_UNLCK; }

 private:
  static constexpr mode_t kMode = 0666;

  int control(int command, std::int16_t type) const {
    struct flock whole{.l_type = type, .l_whence = SEEK_SET};
    return fcntl(file_, command, &whole) == 0 ? whole.l_type : F_UNLCK;
  }

  int file_;
  bool mine_ = false;
};

}  // namespace

std::unique_ptr<LeaseLock> file_lock(const Database& records, const std::string& name) {
  std::error_code failure;
  const std::filesystem::path file = std::filesystem::canonical(records.path(), failure);
  if (failure || !std::filesystem::is_regular_file(file, failure))
    throw StorageError("state", "Berth cannot act without a file for its journal; set `state` in berth.toml");
  return std::make_unique<FileLock>(lock_file_of(file, name));
}

}  // namespace berth
