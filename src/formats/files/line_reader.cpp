#include "formats/files/line_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "formats/limits.h"

namespace berth {
namespace {

bool is_printable_ascii(char byte) { return byte >= ' ' && byte <= '~'; }

}  // namespace

LineReader::LineReader(const std::filesystem::path& path) : file_(path, limits::kFileBytes) {}

std::string LineReader::place(std::size_t line_number) const {
  return fmt::format("{}:{}", file(), line_number);
}

bool LineReader::next() {
  const auto has_byte = [this](std::size_t offset) {
    return unread_ + offset < buffer_.size() || read_block();
  };
  if (after_return_ && has_byte(0) && buffer_[unread_] == '\n') ++unread_;
  if (!has_byte(0)) return false;
  if (++number_ > limits::kLines)
    throw InputError(file(), fmt::format("has more than the limit of {} lines", limits::kLines));

  std::size_t length = 0;
  bool all_ascii = true;
  char ending = 0;
  while (ending == 0 && has_byte(length)) {
    const std::string_view ahead = std::string_view(buffer_).substr(unread_ + length);
    const auto* const stop =
        std::ranges::find_if_not(ahead, [](char byte) { return is_printable_ascii(byte); });
    length += stop - ahead.begin();
    if (length > limits::kRowBytes) {
      throw InputError(place(number_),
                       fmt::format("the line is longer than the limit of {} MiB", limits::kRowBytes >> 20U));
    }
    if (stop == ahead.end()) continue;
    if (*stop == '\n' || *stop == '\r') {
      ending = *stop;
    } else {
      all_ascii = all_ascii && *stop == '\t';
      ++length;
    }
  }
  line_ = std::string_view(buffer_).substr(unread_, length);
  unread_ += length + (ending == 0 ? 0 : 1);
  after_return_ = ending == '\r';
  if (all_ascii) return true;

  if (!is_utf8_text(line_)) {
    throw InputError(place(number_),
                     "is not UTF-8 text; save the file as UTF-8 CSV, not as a workbook, a zip or UTF-16");
  }
  // Files that were joined have a mark at the start of each part.
  line_ = without_mark(line_);
  return true;
}

bool LineReader::read_block() {
  buffer_.erase(0, unread_);
  unread_ = 0;
  return file_.append_block(buffer_);
}

}  // namespace berth
