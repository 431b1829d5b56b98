#include "cli/help.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/terminal.h"
#include "report/text.h"

namespace berth {
namespace {

using Entry = Glossary::Entry;

std::string term_of(const Option& option) {
  return option.value.empty() ? option.name : option.name + ' ' + option.value;
}

Entry entry_of(const Option& option) {
  const std::string aliased = option.alias.empty() ? "" : option.alias + ", ";
  return {aliased + term_of(option) + (option.repeatable ? "..." : ""), option.help};
}

std::string entry_text(const Entry& entry, std::size_t term_width) {
  constexpr std::size_t kMargins = 4;
  if (entry.meaning.empty()) return "  " + entry.term + '\n';
  std::string term = entry.term;
  std::string text;
  if (term.size() > term_width) text = "  " + std::exchange(term, "") + '\n';
  for (const std::string& line : wrap(entry.meaning, text_width() - kMargins - term_width)) {
    text += fmt::format("  {:<{}}  {}\n", std::exchange(term, ""), term_width, line);
  }
  return text;
}

// A longer term gets a line of its own, so that it squeezes no other's help.
std::size_t term_width(const std::vector<Glossary>& sections) {
  const std::size_t widest = text_width() * 3 / 10;
  std::size_t width = 0;
  for (const Glossary& section : sections) {
    for (const Entry& entry : section.entries) {
      if (entry.term.size() <= widest) width = std::max(width, entry.term.size());
    }
  }
  return width;
}

// Before a flag or the next command, where no quoted value is.
std::size_t next_break(const std::string& example, std::size_t after) {
  return std::min({example.find(" --", after), example.find(" && ", after), example.find(" | ", after),
                   example.find(" > ", after), example.size()});
}

}  // namespace

std::string usage_line(const Command& command, const std::string& path) {
  std::string line = path;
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

std::vector<Glossary> help_sections(const Command& command) {
  std::vector<Glossary> sections;
  const auto add = [&sections](const std::string& title, Entry entry) {
    auto section = std::ranges::find(sections, title, &Glossary::title);
    if (section == sections.end()) section = sections.insert(section, {.title = title});
    section->entries.push_back(std::move(entry));
  };
  for (const Command& subcommand : command.subcommands)
    add(subcommand.group, {subcommand.name, subcommand.summary});
  for (const Positional& positional : command.positionals)
    add("Arguments", {positional.name, positional.help});
  for (const Option& option : command.options) {
    if (!option.hidden) add(option.group, entry_of(option));
  }
  add("Options", {"-h, --help", "Show this help"});
  if (!command.glossary.entries.empty()) sections.push_back(command.glossary);
  return sections;
}

std::vector<std::string> examples_of(const Command& command) {
  std::vector<std::string> examples = command.examples;
  if (!examples.empty()) return examples;
  for (const Command& subcommand : command.subcommands) {
    if (!subcommand.examples.empty()) examples.push_back(subcommand.examples.front());
  }
  return examples;
}

std::string example_text(const std::string& example, std::size_t width) {
  constexpr std::string_view kContinues = " \\";
  std::string text;
  std::string line = "  ";
  for (std::size_t begin = 0; begin < example.size();) {
    const std::size_t end = next_break(example, begin + 1);
    const std::size_t needed = line.size() + end - begin + (end < example.size() ? kContinues.size() : 0);
    if (begin > 0 && needed > width) text += fmt::format("{}{}\n", std::exchange(line, "     "), kContinues);
    line += example.substr(begin, end - begin);
    begin = end;
  }
  return text + line + '\n';
}

std::string help_text(const Command& command, const std::string& path) {
  const std::vector<Glossary> sections = help_sections(command);
  const std::size_t width = term_width(sections);
  std::string text = paragraph(command.summary) + '\n' + paragraph(usage_line(command, path), "Usage: ");
  for (const Glossary& section : sections) {
    text += heading_text(section.title + ':');
    for (const Entry& entry : section.entries) text += entry_text(entry, width);
  }
  if (!command.footer.empty()) text += '\n' + paragraph(command.footer);
  const std::vector<std::string> examples = examples_of(command);
  if (!examples.empty()) text += heading_text(examples.size() == 1 ? "Example:" : "Examples:");
  for (const std::string& example : examples) text += example_text(example, text_width());
  return text;
}

}  // namespace berth
