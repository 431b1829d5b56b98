#include "cli/command.h"

#include <algorithm>

namespace berth {

const Command* Command::subcommand(const std::string& word) const {
  const auto found = std::ranges::find(subcommands, word, &Command::name);
  return found == subcommands.end() ? nullptr : &*found;
}

const Option* Command::option(const std::string& name_or_alias) const {
  const auto found = std::ranges::find_if(options, [&name_or_alias](const Option& each) {
    return each.name == name_or_alias || (!each.alias.empty() && each.alias == name_or_alias);
  });
  return found == options.end() ? nullptr : &*found;
}

Options grouped(const std::string& group, Options options) {
  for (Option& option : options) option.group = group;
  return options;
}

Options operator+(Options first, const Options& next) {
  first.insert(first.end(), next.begin(), next.end());
  return first;
}

}  // namespace berth
