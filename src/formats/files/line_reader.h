// The lines of a UTF-8 text file, plain or gzipped, whichever way they end.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "formats/files/input_file.h"

namespace berth {

// Holds one block of the file at a time. Every failure is an InputError that names the file.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  // Moves to the next line, and returns false after the last.
  bool next();

  // Without its ending. Valid until the next call of next().
  std::string_view line() const { return line_; }
  std::size_t number() const { return number_; }
  const std::string& file() const { return file_.name(); }
  // "file:line".
  std::string place(std::size_t line_number) const;

 private:
  bool read_block();

  InputFile file_;
  std::string buffer_;
  std::size_t unread_ = 0;  // Where in `buffer_` the next line starts.
  bool after_return_ = false;
  std::string_view line_;
  std::size_t number_ = 0;
};

}  // namespace berth
