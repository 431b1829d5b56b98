#include "cli/frame.h"

#include <fmt/core.h>

#include <new>

#include "base/blocked.h"
#include "base/phrases.h"
#include "base/remote_error.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/parser.h"
#include "cli/suggestions.h"

namespace berth {
namespace {

[[noreturn]] void reject_usage(const Invocation& invocation, const std::string& cause) {
  throw InputError(fmt::format("{}; see '{} --help'", cause, invocation.path));
}

[[noreturn]] void reject_unknown(const Invocation& invocation, const char* kind, const std::string& word,
                                 Names alike) {
  const std::string cause = fmt::format("unknown {} '{}'", kind, word);
  if (alike.empty()) reject_usage(invocation, cause);
  for (std::string& name : alike) name = fmt::format("'{}'", name);
  throw InputError(fmt::format("{}; did you mean {}?", cause, list_text(alike, "or")));
}

void check_everything_is_recognised(const Command& program, const Invocation& invocation) {
  const Command& command = *invocation.command;
  if (invocation.unrecognised.empty()) return;
  // An unknown option's value is often what pushed another word out, so the option is the cause.
  for (const std::string& word : invocation.unrecognised) {
    if (command.option(word.substr(0, word.find('='))) != nullptr)
      reject_usage(invocation, fmt::format("'{}' goes after '{}'", word, command.name));
    if (word.starts_with('-') && word != "-")
      reject_unknown(invocation, "option", word, options_like(word, command));
    if (!command.subcommands.empty())
      reject_unknown(invocation, "command", word, commands_like(word, command, program));
  }
  reject_usage(invocation, fmt::format("unexpected argument '{}'", invocation.unrecognised.front()));
}

void check_values(const Invocation& invocation) {
  const auto check_count = [&invocation](const auto& declared) {
    const std::size_t count = invocation.values.at(declared.name).size();
    if (declared.required && count == 0) reject_usage(invocation, declared.name + " is required");
    if (!declared.repeatable && count > 1)
      reject_usage(invocation, declared.name + " may be given only once");
  };
  for (const Option& option : invocation.command->options) {
    for (const std::string& value : invocation.values.at(option.name)) {
      // CLI11 records a bare flag as "true".
      if (option.value.empty() && value != "true") reject_usage(invocation, option.name + " takes no value");
      // Otherwise `--report --json` would write a file called "--json".
      if (value.starts_with("--")) {
        reject_usage(invocation, fmt::format("{}: expected {}, not '{}'", option.name, option.value, value));
      }
    }
    check_count(option);
  }
  for (const Positional& positional : invocation.command->positionals) check_count(positional);
}

ExitStatus dispatch(const Command& program, const std::vector<std::string>& args, Console& console) {
  const Invocation invocation = parse_command_line(program, args);
  check_everything_is_recognised(program, invocation);
  if (invocation.syntax_error) reject_usage(invocation, *invocation.syntax_error);

  const Command& command = *invocation.command;
  if (invocation.wants_help || args.empty() || !command.run) {
    console.out << help_text(command, invocation.path);
    return ExitStatus::kDone;
  }
  check_values(invocation);
  return command.run(Arguments(invocation.values), console);
}

ExitStatus report_failures(const Command& program, const std::vector<std::string>& args, Console& console) {
  try {
    const ExitStatus status = dispatch(program, args, console);
    if (!console.out.flush()) throw InputError("standard output", "cannot be written");
    return status;
  } catch (const InputError& error) {
    console.error(error.what());
    return ExitStatus::kBadInput;
  } catch (const Blocked& error) {
    console.error(error.what());
    return ExitStatus::kBlocked;
  } catch (const RemoteError& error) {
    console.error(error.what());
    return ExitStatus::kRemoteFailure;
  } catch (const std::bad_alloc&) {
    console.error("out of memory");
  } catch (const std::exception& error) {
    console.error(fmt::format("internal error, which is a bug in Berth: {}", error.what()));
  }
  return ExitStatus::kInternalFailure;
}

}  // namespace

int run_program(const Command& program, const std::vector<std::string>& args, Console& console) {
  return static_cast<int>(report_failures(program, args, console));
}

int run_cli(const std::vector<std::string>& args, Console& console) {
  return run_program(berth_program(), args, console);
}

}  // namespace berth
