#include "cli/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace berth {
namespace {

// Counts and leftovers are left to the frame, which words the errors.
void declare(const Command& command, CLI::App& app) {
  app.allow_extras();
  app.require_subcommand(0, 1);
  app.option_defaults()->take_all();
  for (const Positional& positional : command.positionals) {
    CLI::Option* const declared = app.add_option(positional.name);
    if (positional.repeatable) declared->expected(1, -1)->allow_extra_args();
  }
  for (const Option& option : command.options) {
    const std::string names = option.alias.empty() ? option.name : option.name + ',' + option.alias;
    if (option.value.empty()) {
      app.add_flag(names);
    } else {
      app.add_option(names);
    }
  }
  for (const Command& subcommand : command.subcommands) {
    declare(subcommand, *app.add_subcommand(subcommand.name));
  }
}

void collect(const Command& command, const CLI::App& app, Invocation& invocation) {
  invocation.path += command.name;
  for (const Command& subcommand : command.subcommands) {
    if (!app.got_subcommand(subcommand.name)) continue;
    invocation.path += ' ';
    collect(subcommand, *app.get_subcommand(subcommand.name), invocation);
    return;
  }
  invocation.command = &command;
  const auto keep = [&](const std::string& name) {
    invocation.values[name] = app.get_option(name)->results();
  };
  for (const Positional& positional : command.positionals) keep(positional.name);
  for (const Option& option : command.options) keep(option.name);
}

// "help" may stand wherever a command may, and means --help.
std::vector<std::string> with_help_as_flag(const Command& program, std::vector<std::string> args) {
  const Command* command = &program;
  bool asks = false;
  auto word = args.begin();
  while (word != args.end() && command != nullptr && !command->subcommands.empty()) {
    if (*word == "help" || *word == "--help" || *word == "-h") {
      asks = true;
      word = args.erase(word);
    } else {
      command = command->subcommand(*word++);
    }
  }
  if (asks) {
    args.erase(word, args.end());
    args.emplace_back("--help");
  }
  return args;
}

}  // namespace

Invocation parse_command_line(const Command& program, const std::vector<std::string>& args) {
  const std::vector<std::string> words = with_help_as_flag(program, args);
  CLI::App app;
  declare(program, app);
  Invocation invocation;
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    invocation.wants_help = true;
  } catch (const CLI::ArgumentMismatch&) {
    // Any word would have been taken as the value, so the option is the last.
    invocation.syntax_error = words.back() + " needs a value";
  } catch (const CLI::ParseError& error) {
    invocation.syntax_error = error.what();
  }
  invocation.unrecognised = app.remaining(true);
  std::erase(invocation.unrecognised, "--");
  collect(program, app, invocation);
  return invocation;
}

}  // namespace berth
