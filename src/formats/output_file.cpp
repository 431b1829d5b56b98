#include "formats/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr unsigned kBufferBytes = 1U << 17U;
constexpr mode_t kPermissionBits = 0777;
constexpr mode_t kNewFilePermissions = 0666;

bool is_open_as(int descriptor, const struct stat& file) {
  struct stat open_file{};
  return fstat(descriptor, &open_file) == 0 && open_file.st_dev == file.st_dev &&
         open_file.st_ino == file.st_ino;
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  const int descriptor = open_descriptor();
  if (descriptor < 0) fail(errno);
  // In zlib's modes, T writes without compressing.
  file_ = gzdopen(descriptor, lower_case(path_.extension().string()) == ".gz" ? "wb" : "wbT");
  ensure(file_ != nullptr, "zlib accepts an open descriptor");
  gzbuffer(file_, kBufferBytes);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) gzclose(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

int OutputFile::open_descriptor() {
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  // /dev/stdout may lead to a regular file, which the shell has open and must not lose.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (exists && is_open_as(stream, existing)) return fcntl(stream, F_DUPFD_CLOEXEC, 0);
  }
  if (exists && !S_ISREG(existing.st_mode)) return open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (exists && access(path_.c_str(), W_OK) != 0) fail(errno);
  if (!path_.has_filename()) fail(ENOENT);

  std::error_code failure;
  target_ = std::filesystem::weakly_canonical(path_, failure);
  if (failure) fail(failure.value());
  temporary_ = target_.parent_path() / fmt::format(".berth-{:08x}.partial", std::random_device()());
  return open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
              exists ? existing.st_mode & kPermissionBits : kNewFilePermissions);
}

void OutputFile::write(std::string_view text) {
  ensure(file_ != nullptr, "a file is not written after it is closed");
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) fail(errno);
}

void OutputFile::close() {
  if (file_ == nullptr) return;
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail(errno);
}

void OutputFile::commit() {
  close();
  if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void OutputFile::fail(int error_number) const {
  throw InputError(path_.string(), "cannot be written: " + std::generic_category().message(error_number));
}

}  // namespace berth
