// A command of the program, described as data. The frame parses, checks and documents it.
// To add one, write NAME_command.cpp and list its function in commands.h and commands.cpp.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "cli/console.h"

namespace berth {

enum class ExitStatus {
  kDone = 0,
  kBlocked = 1,   // Done, but something asked for is blocked.
  kBadInput = 2,  // Also bad usage, and output that cannot be written.
  kRemoteFailure = 3,
  kInternalFailure = 70,  // EX_SOFTWARE in sysexits.h.
};

struct Positional {
  std::string name;  // "DIR"
  std::string help;
  bool required = false;
  bool repeatable = false;  // For the last one only.
  Names choices;            // What completion offers. Without any, it offers paths.
};

struct Option {
  std::string name;   // "--policy"
  std::string value;  // What the help calls its value, such as "NAME" or "on|off". Empty for a flag.
  std::string help;
  bool required = false;
  bool repeatable = false;
  bool hidden = false;
  std::string group = "Options";  // Its heading in the help.
  std::string alias;              // "-y", or the name that another command has for the same thing.
  Names choices;                  // What completion offers, if `value` does not list it.
};

// Words that the help explains, such as the policies.
struct Glossary {
  struct Entry {
    std::string term;
    std::string meaning;
  };
  std::string title;
  std::vector<Entry> entries;
};

struct Command {
  std::string name;
  std::string summary;  // One line, without a full stop.
  std::string footer;   // A paragraph, after the options.
  Glossary glossary;
  std::vector<std::string> examples;  // Each is a line for a shell.
  std::vector<Positional> positionals;
  std::vector<Option> options;
  std::vector<Command> subcommands;
  // Throws InputError for what the user got wrong. Empty in a command that only groups others.
  std::function<ExitStatus(const Arguments&, Console&)> run;
  std::string group = "Commands";  // Its heading in its parent's help.

  // Each is null if there is none.
  const Command* subcommand(const std::string& word) const;
  const Option* option(const std::string& name_or_alias) const;
};

// Of a registry whose entries have a name and a summary.
template <typename Registry>
Glossary glossary_of(const std::string& title, const Registry& registry) {
  Glossary glossary{.title = title};
  for (const auto& entry : registry)
    glossary.entries.push_back({std::string(entry.name), std::string(entry.summary)});
  return glossary;
}

using Options = std::vector<Option>;

// The options, under one heading.
Options grouped(const std::string& group, Options options);
Options operator+(Options first, const Options& next);

}  // namespace berth
