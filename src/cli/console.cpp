#include "cli/console.h"

#include <istream>

#include "base/blocked.h"
#include "formats/text.h"
#include "report/terminal.h"
#include "report/text.h"
#include "report/ticker.h"

namespace berth {

void Console::warn(std::string_view text) const {
  err << styled(Style::kWarning, "berth: warning:") + ' ' + printable(text) + '\n';
}

void Console::error(std::string_view text) const {
  err << styled(Style::kBad, "berth:") + ' ' + printable(text) + '\n';
}

void Console::warn_once(const std::string& text) {
  if (warned.insert(text).second) warn(text);
}

void Console::warn_all(const std::vector<std::string>& texts) const {
  for (const std::string& text : texts) warn(text);
}

bool Console::agrees(const std::string& question) const {
  if (in == nullptr) return false;
  out.flush();
  err << styled(Style::kHeading, printable(question)) << " [y/N] " << std::flush;
  std::string answer;
  std::getline(*in, answer);
  answer = lower_case(trimmed(answer));
  return answer == "y" || answer == "yes";
}

void Console::require_consent(const std::string& question) const {
  if (in == nullptr) throw Blocked("nothing was done: there is no terminal to ask on; add --yes to go ahead");
  if (!agrees(question)) throw Blocked("nothing was done");
}

std::shared_ptr<void> Console::ticker(const std::string& label) const {
  if (!err_is_terminal) return nullptr;
  out.flush();
  return std::make_shared<Ticker>(err, label);
}

}  // namespace berth
