#include "cli/help.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/text.h"

namespace berth {
namespace {

struct Entry {
  std::string group;
  std::string term;
  std::string help;
};

std::string term_of(const Option& option) {
  return option.value.empty() ? option.name : option.name + ' ' + option.value;
}

std::vector<Entry> entries_of(const Command& command) {
  std::vector<Entry> entries;
  entries.reserve(command.subcommands.size() + command.positionals.size() + command.options.size() + 1);
  for (const Command& subcommand : command.subcommands) {
    entries.push_back({"Commands", subcommand.name, subcommand.summary});
  }
  for (const Positional& positional : command.positionals) {
    entries.push_back({"Arguments", positional.name, positional.help});
  }
  for (const Option& option : command.options) {
    if (option.hidden) continue;
    entries.push_back({option.group, term_of(option) + (option.repeatable ? "..." : ""), option.help});
  }
  entries.push_back({"Options", "-h, --help", "Show this help"});
  return entries;
}

std::string entry_text(const Entry& entry, std::size_t term_width) {
  constexpr std::size_t kMargins = 4;
  if (entry.help.empty()) return "  " + entry.term + '\n';
  std::string term = entry.term;
  std::string text;
  if (term.size() > term_width) text = "  " + std::exchange(term, "") + '\n';
  for (const std::string& line : wrap(entry.help, kTerminalWidth - kMargins - term_width)) {
    text += fmt::format("  {:<{}}  {}\n", std::exchange(term, ""), term_width, line);
  }
  return text;
}

}  // namespace

std::string usage_line(const Command& command, const std::string& path) {
  std::string line = "Usage: " + path;
  if (!command.subcommands.empty()) line += " COMMAND";
  for (const Positional& positional : command.positionals) {
    line += positional.required ? ' ' + positional.name : " [" + positional.name + ']';
    if (positional.repeatable) line += "...";
  }
  for (const Option& option : command.options) {
    if (option.required) line += ' ' + term_of(option);
  }
  return line + " [OPTIONS]";
}

std::string help_text(const Command& command, const std::string& path) {
  // A longer term gets a line of its own, so that it squeezes no other's help.
  constexpr std::size_t kWidestTerm = 30;
  const std::vector<Entry> entries = entries_of(command);
  std::size_t term_width = 0;
  std::vector<std::string> groups;
  for (const Entry& entry : entries) {
    if (entry.term.size() <= kWidestTerm) term_width = std::max(term_width, entry.term.size());
    if (std::ranges::find(groups, entry.group) == groups.end()) groups.push_back(entry.group);
  }

  std::string text = paragraph(command.summary) + '\n' + usage_line(command, path) + '\n';
  for (const std::string& group : groups) {
    text += '\n' + group + ":\n";
    for (const Entry& entry : entries) {
      if (entry.group == group) text += entry_text(entry, term_width);
    }
  }
  if (!command.footer.empty()) text += '\n' + command.footer + (command.footer.ends_with('\n') ? "" : "\n");
  return text;
}

}  // namespace berth
