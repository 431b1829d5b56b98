#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/error.h"

namespace berth {

// Words the parser's `complaint` for a person, with the line and column at which it stopped.
// `expected` says what the file should have been.
InputError json_syntax_error(const std::string& file, std::string_view text, std::size_t bytes_read,
                             std::string_view complaint, std::string_view expected);

}  // namespace berth
