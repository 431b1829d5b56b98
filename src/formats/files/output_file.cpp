#include "formats/files/output_file.h"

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
constexpr const char* kOpenFiles = "/proc/self/fd";
constexpr mode_t kPermissionBits = 0777;
constexpr mode_t kNewFilePermissions = 0666;

bool is_open_as(int descriptor, const struct stat& file) {
  struct stat open_file{};
  return fstat(descriptor, &open_file) == 0 && open_file.st_dev == file.st_dev &&
         open_file.st_ino == file.st_ino;
}

std::filesystem::path temporary_beside(const std::filesystem::path& target) {
  return target.parent_path() / fmt::format(".berth-{:08x}.partial", std::random_device()());
}

// Only root may give a file away, and some file systems have no modes. The content matters more.
void copy_owner_and_mode(const struct stat& from, int descriptor) {
  [[maybe_unused]] const int refused = fchown(descriptor, from.st_uid, from.st_gid);
  fchmod(descriptor, from.st_mode & kPermissionBits);
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  const int descriptor = open_descriptor();
  if (descriptor < 0) {
    const int cause = errno;
    discard();
    fail(cause);
  }
  // In zlib's modes, T writes without compressing.
  file_ = gzdopen(descriptor, lower_case(path_.extension().string()) == ".gz" ? "wb" : "wbT");
  ensure(file_ != nullptr, "zlib accepts an open descriptor");
  gzbuffer(file_, kBufferBytes);
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::discard() {
  if (file_ != nullptr) gzclose(std::exchange(file_, nullptr));
  if (draft_ >= 0) ::close(std::exchange(draft_, -1));
  if (!temporary_.empty()) unlink(std::exchange(temporary_, {}).c_str());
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
  target_ = std::filesystem::weakly_canonical("." / path_, failure);
  if (failure) fail(failure.value());
  draft_ = open_draft(exists ? existing.st_mode & kPermissionBits : kNewFilePermissions);
  if (draft_ < 0) return draft_;
  if (exists) copy_owner_and_mode(existing, draft_);
  return fcntl(draft_, F_DUPFD_CLOEXEC, 0);
}

// NFS has no nameless files, and a chroot may lack the folder through which one gets its name.
int OutputFile::open_draft(unsigned mode) {
  if (access(kOpenFiles, X_OK) == 0) {
    const int nameless = open(target_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    if (nameless >= 0) return nameless;
  }
  const std::filesystem::path name = temporary_beside(target_);
  const int named = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (named >= 0) temporary_ = name;
  return named;
}

void OutputFile::write(std::string_view text) {
  ensure(file_ != nullptr, "a file is not written after it is closed");
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) fail(errno);
}

void OutputFile::close() {
  if (file_ == nullptr) return;
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail(errno);
  // Otherwise a power cut could leave the new name on a file that is still empty.
  if (draft_ >= 0 && fsync(draft_) != 0) fail(errno);
}

void OutputFile::remove_older() const {
  if (!target_.empty() && unlink(target_.c_str()) != 0 && errno != ENOENT) fail(errno);
}

void OutputFile::commit() {
  close();
  if (draft_ < 0) return;
  // A link cannot replace a file, so the draft takes another name first.
  if (temporary_.empty()) {
    const std::filesystem::path name = temporary_beside(target_);
    const std::string draft = fmt::format("{}/{}", kOpenFiles, draft_);
    if (linkat(AT_FDCWD, draft.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(errno);
    temporary_ = name;
  }
  if (rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
  discard();
}

void OutputFile::fail(int error_number) const {
  throw InputError(path_.string(), "cannot be written: " + std::generic_category().message(error_number));
}

}  // namespace berth
