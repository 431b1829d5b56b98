#include "cli/suggestions.h"

#include <algorithm>

#include "formats/text.h"

namespace berth {
namespace {

constexpr std::size_t kMostSuggestions = 3;
constexpr std::size_t kShortestPrefix = 3;

// Many would be no help.
Names if_few(const Names& names) { return names.size() <= kMostSuggestions ? names : Names(); }

Names spelt_like(const std::string& word, const Names& known) {
  const std::string typed = lower_case(word);
  if (std::ranges::count(known, typed) > 0) return {typed};
  Names alike;
  for (const std::string& name : known) {
    if (is_near_miss(typed, name) || (typed.size() >= kShortestPrefix && name.starts_with(typed)))
      alike.push_back(name);
  }
  return if_few(alike);
}

void find_uses(const std::string& word, const Command& command, const std::string& path, Names& lines) {
  if (command.name == word) lines.push_back(path);
  if (command.option("--" + word) != nullptr) lines.push_back(path + " --" + word);
  for (const Command& subcommand : command.subcommands)
    find_uses(word, subcommand, path + ' ' + subcommand.name, lines);
}

}  // namespace

Names commands_like(const std::string& word, const Command& parent, const Command& program) {
  if (Names alike = spelt_like(word, names_of(parent.subcommands)); !alike.empty()) return alike;
  Names lines;
  find_uses(word, program, program.name, lines);
  return if_few(lines);
}

Names options_like(const std::string& word, const Command& command) {
  Names known{"help"};
  for (const Option& option : command.options) {
    if (!option.hidden) known.push_back(option.name.substr(2));
  }
  const std::string flag = word.substr(0, word.find('='));
  Names alike = spelt_like(flag.substr(std::min(flag.find_first_not_of('-'), flag.size())), known);
  for (std::string& name : alike) name.insert(0, "--");
  return alike;
}

}  // namespace berth
