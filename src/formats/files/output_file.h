// A file that is written whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>

struct gzFile_s;

namespace berth {

// The file takes its name at commit(); until then, and if that never comes, any older file stays.
// Where the file system allows, it has no name before that, so a killed process leaves nothing.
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
  // Deletes the file that commit() would replace. A link to it stays.
  void remove_older() const;
  void commit();

 private:
  int open_descriptor();
  int open_draft(unsigned mode);
  void discard();
  [[noreturn]] void fail(int error_number) const;

  std::filesystem::path path_;
  std::filesystem::path target_;     // `path_` with links followed. Empty when writing directly.
  std::filesystem::path temporary_;  // The draft's name, while it has one.
  int draft_ = -1;                   // Open until commit(), since closing a nameless file deletes it.
  gzFile_s* file_ = nullptr;
};

}  // namespace berth
