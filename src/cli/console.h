// Where a command writes: results to `out`, progress and warnings to `err`. For one thread at a time.
#pragma once

#include <iosfwd>
#include <ostream>
#include <string_view>

namespace berth {

struct Console {
  std::ostream& out;
  std::ostream& err;
  bool out_is_terminal = false;
  bool err_is_terminal = false;
  std::istream* in = nullptr;  // Null unless a person is there to answer.

  // Each writes one line, whatever `text` holds.
  void warn(std::string_view text) const;
  void error(std::string_view text) const;
};

}  // namespace berth
