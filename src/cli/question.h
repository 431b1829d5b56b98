#pragma once

#include <istream>
#include <string>

#include "base/blocked.h"
#include "cli/console.h"
#include "formats/text.h"
#include "report/text.h"

namespace berth {

// Throws Blocked unless a person is there, and says yes.
inline void require_consent(Console& console, const std::string& question) {
  if (console.in == nullptr)
    throw Blocked("nothing was done: there is no terminal to ask on; add --yes to go ahead");
  console.out.flush();
  console.err << printable(question) << " [y/N] " << std::flush;
  std::string answer;
  std::getline(*console.in, answer);
  answer = lower_case(trimmed(answer));
  if (answer != "y" && answer != "yes") throw Blocked("nothing was done");
}

}  // namespace berth
