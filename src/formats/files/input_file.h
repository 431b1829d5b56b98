// The bytes of a file, plain or gzipped.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace berth {

// The path `-` is standard input. Every failure is an InputError that names the file.
class InputFile {
 public:
  // `most_bytes` counts after decompression.
  InputFile(const std::filesystem::path& path, std::size_t most_bytes);

  // Adds the next bytes to `buffer`, and returns false if there were none.
  bool append_block(std::string& buffer);

  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::size_t most_bytes_;
  std::size_t bytes_read_ = 0;
};

// All of an InputFile.
std::string read_bytes(const std::filesystem::path& path, std::size_t most_bytes);

// Whether `bytes` are UTF-8 without a zero byte, which UTF-16 and binary files have.
bool is_utf8_text(std::string_view bytes);

// Without the byte-order mark that Windows programs put first.
std::string_view without_mark(std::string_view text);

}  // namespace berth
