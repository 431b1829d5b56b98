#include "formats/files/input_file.h"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <locale>
#include <system_error>

#include "base/error.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr unsigned kBlockBytes = 1U << 17U;

std::string bytes_text(std::size_t bytes) {
  if (bytes >> 30U > 0) return fmt::format("{} GiB", bytes >> 30U);
  return bytes >> 20U > 0 ? fmt::format("{} MiB", bytes >> 20U) : fmt::format("{} bytes", bytes);
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path, std::size_t most_bytes)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose),
      most_bytes_(most_bytes) {
  if (!file_) throw InputError(name_, "cannot be read: " + std::generic_category().message(errno));
  gzbuffer(file_.get(), kBlockBytes / 2);
}

bool InputFile::append_block(std::string& buffer) {
  const std::size_t kept = buffer.size();
  buffer.resize(kept + kBlockBytes);
  const int count = gzread(file_.get(), &buffer[kept], kBlockBytes);
  const int system_error = errno;
  // A stream that is cut short reads like a whole one, so only gzerror tells.
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO)
    throw InputError(name_, "cannot be read: " + std::generic_category().message(system_error));
  if (status == Z_BUF_ERROR) throw InputError(name_, "the gzip data is cut short; copy the file again");
  if (status != Z_OK || count < 0) throw InputError(name_, "the gzip data is damaged; copy the file again");

  buffer.resize(kept + count);
  bytes_read_ += count;
  if (bytes_read_ > most_bytes_)
    throw InputError(name_, "holds more than the limit of " + bytes_text(most_bytes_));
  return count > 0;
}

std::string read_bytes(const std::filesystem::path& path, std::size_t most_bytes) {
  InputFile file(path, most_bytes);
  std::string bytes;
  while (file.append_block(bytes)) continue;
  return bytes;
}

bool is_utf8_text(std::string_view bytes) {
  const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u8string units(bytes.begin(), bytes.end());
  std::mbstate_t state{};
  const int valid = utf8.length(state, units.data(), units.data() + units.size(), units.size());
  return bytes.find('\0') == std::string_view::npos && static_cast<std::size_t>(valid) == bytes.size();
}

std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

}  // namespace berth
