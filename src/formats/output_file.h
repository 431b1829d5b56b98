// A file that is written whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>

struct gzFile_s;

namespace berth {

// The file takes its name at commit(); until then, and if that never comes, any older file stays.
// Pipes and devices are written directly. A name that ends in .gz is compressed. Writes are
// buffered. Every failure is an InputError that names the path.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  // Ends the writing. Closing several files before committing any keeps a failure from mixing
  // new files with old.
  void close();
  void commit();

 private:
  int open_descriptor();
  [[noreturn]] void fail(int error_number) const;

  std::filesystem::path path_;
  std::filesystem::path target_;     // `path_` with links followed.
  std::filesystem::path temporary_;  // Empty when writing directly, and after commit().
  gzFile_s* file_ = nullptr;
};

}  // namespace berth
