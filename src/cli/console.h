// Where a command writes: results to `out`, progress and warnings to `err`. For one thread at a time.
#pragma once

#include <iosfwd>
#include <memory>
#include <ostream>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace berth {

struct Console {
  std::ostream& out;
  std::ostream& err;
  bool out_is_terminal = false;
  bool err_is_terminal = false;
  std::istream* in = nullptr;  // Null unless a person is there to answer.
  std::set<std::string> warned;

  // Each writes one line, whatever `text` holds.
  void warn(std::string_view text) const;
  void error(std::string_view text) const;
  // For work that goes round, and would repeat itself.
  void warn_once(const std::string& text);
  void warn_all(const std::vector<std::string>& texts) const;

  // Whether a person is there, and says yes.
  bool agrees(const std::string& question) const;
  // Throws Blocked unless they do.
  void require_consent(const std::string& question) const;

  // Returns what `work` does. If that takes a while, a terminal shows the label, so `work` must not write.
  template <typename Work>
  auto during(const std::string& label, Work work) const {
    const std::shared_ptr<void> shown = ticker(label);
    return work();
  }

 private:
  std::shared_ptr<void> ticker(const std::string& label) const;
};

}  // namespace berth
