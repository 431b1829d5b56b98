#include "cli/console.h"

#include "report/text.h"

namespace berth {

void Console::warn(std::string_view text) const { err << "berth: warning: " << printable(text) << '\n'; }

void Console::error(std::string_view text) const { err << "berth: " << printable(text) << '\n'; }

}  // namespace berth
