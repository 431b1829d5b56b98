// What holds for every command, checked by walking the table of commands.
#include <gmock/gmock.h>

#include <algorithm>
#include <iomanip>
#include <map>
#include <set>

#include "cli/help.h"
#include "report/terminal.h"
#include "report/text.h"
#include "support/run_berth.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

struct Listed {
  std::string path;  // "berth upgrade plan"
  Command command;
};

void list_from(const Command& command, const std::string& path, std::vector<Listed>& all) {
  all.push_back({path, command});
  for (const Command& subcommand : command.subcommands)
    list_from(subcommand, path + ' ' + subcommand.name, all);
}

std::vector<Listed> every_command() {
  std::vector<Listed> all;
  list_from(berth_program(), "berth", all);
  return all;
}

// The words that each call of berth in a shell line is given.
std::vector<Names> calls_in(const std::string& line) {
  std::vector<Names> calls;
  std::istringstream words(line);
  bool in_call = false;
  for (std::string word; words >> std::quoted(word);) {
    if (word == "&&" || word == "|" || word == ">") {
      in_call = false;
    } else if (in_call) {
      calls.back().push_back(word.ends_with(')') ? word.substr(0, word.size() - 1) : word);
    } else if (word == "berth" || word == "<(berth") {
      in_call = true;
      calls.emplace_back();
    }
  }
  return calls;
}

CliResult run_line(const std::string& line) { return run_berth(calls_in(line).front()); }

// Makes each command print its path instead of running.
void disarm(Command& command, const std::string& path) {
  for (Command& subcommand : command.subcommands) disarm(subcommand, path + ' ' + subcommand.name);
  command.run = [path](const Arguments&, Console& console) {
    console.out << path;
    return ExitStatus::kDone;
  };
}

TEST(Conventions, EveryCommandHasExamplesThatParseAndCallIt) {
  Command program = berth_program();
  disarm(program, "berth");
  for (const auto& [path, command] : every_command()) {
    EXPECT_FALSE(examples_of(command).empty()) << path;
    for (const std::string& example : examples_of(command)) {
      Names called;
      for (const Names& call : calls_in(example)) {
        const CliResult result = run_berth(call, program);
        EXPECT_EQ(result.err, "") << example;
        called.push_back(result.out);
      }
      EXPECT_THAT(called, testing::Contains(testing::StartsWith(path))) << example;
    }
  }
}

TEST(Conventions, EveryCommandWithAResultTakesJson) {
  const std::set<std::string> printing_files{"berth completion", "berth manual"};
  for (const auto& [path, command] : every_command()) {
    if (!command.subcommands.empty() || printing_files.contains(path)) continue;
    EXPECT_NE(command.option("--json"), nullptr) << path;
  }
}

TEST(Conventions, AFlagTakesTheSameKindOfValueInEveryCommand) {
  // These had two meanings when they were released.
  const std::set<std::string> ambiguous{"--history", "--load", "--without"};
  std::map<std::string, std::string> kinds;
  for (const auto& [path, command] : every_command()) {
    for (const Option& option : command.options) {
      for (const std::string& name : {option.name, option.alias}) {
        if (name.empty() || ambiguous.contains(name)) continue;
        EXPECT_EQ(kinds.try_emplace(name, option.value).first->second, option.value) << path << ' ' << name;
        EXPECT_EQ(command.option(name), &option) << path << " has two " << name;
      }
    }
  }
}

TEST(Conventions, EverythingIsExplainedWithoutAFullStop) {
  for (const auto& [path, command] : every_command()) {
    EXPECT_THAT(command.summary, MatchesRegex("[A-Z].*[^.]")) << path;
    for (const Positional& positional : command.positionals)
      EXPECT_THAT(positional.help, MatchesRegex(".*[^.]")) << path << ' ' << positional.name;
    for (const Option& option : command.options) {
      EXPECT_THAT(option.name, MatchesRegex("-(-[a-z]+)+")) << path;
      EXPECT_THAT(option.help, MatchesRegex(".*[^.]")) << path << ' ' << option.name;
    }
  }
}

TEST(Conventions, HelpComesByEitherSpellingAndFitsTheTerminal) {
  for (const std::size_t columns : {0, 80}) {
    set_terminal({.columns = columns});
    for (const auto& [path, command] : every_command()) {
      const CliResult result = run_line(path + " --help");
      EXPECT_EQ(result.status, 0) << path;
      EXPECT_THAT(result.out, HasSubstr("Usage: " + path));
      EXPECT_EQ(run_line("berth help" + path.substr(path.find('h') + 1)).out, result.out);
      std::istringstream lines(result.out);
      for (std::string line; std::getline(lines, line);) EXPECT_LE(display_width(line), text_width()) << line;
    }
  }
  set_terminal({});
}

TEST(Conventions, EveryCommandAnswersAnUnknownFlagWithOneLineAndStatusTwo) {
  for (const auto& [path, command] : every_command()) {
    const CliResult result = run_line(path + " --frobnicate");
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(result.out, "");
    EXPECT_EQ(result.err, "berth: unknown option '--frobnicate'; see '" + path + " --help'\n");
  }
}

TEST(Conventions, AMistakeIsAnsweredWithWhatWasMeant) {
  const std::map<std::string, std::string> answers{
      {"berth simulat", "unknown command 'simulat'; did you mean 'simulate'?"},
      {"berth help Plan", "did you mean 'plan'?"},
      {"berth upgrade inv", "did you mean 'inventory'?"},
      {"berth replay", "did you mean 'berth upgrade replay' or 'berth scale replay'?"},
      {"berth drain pve2", "'berth plan --drain'"},
      {"berth version", "did you mean 'berth --version'?"},
      {"berth plan --jsn", "unknown option '--jsn'; did you mean '--json'?"},
      {"berth plan --spare=2", "did you mean '--spare-hosts'?"},
      {"berth plan -json", "did you mean '--json'?"},
      {"berth --config a.toml plan", "'--config' goes after 'plan'"},
      {"berth simulate --report", "--report needs a value"},
      {"berth apply --abandon --drain a", "--drain: is for planning"},
      {"berth serve --demo --warm-up 3000y", "--warm-up: must be from 0s to 30d"},
      {"berth serve --json", "--json: needs --check"}};
  for (const auto& [line, answer] : answers) {
    const CliResult result = run_line(line);
    EXPECT_EQ(result.status, 2) << line;
    EXPECT_THAT(result.err, HasSubstr(answer));
  }
}

TEST(Conventions, AListMayBeRepeatedOrHaveCommas) {
  const std::string plan = "berth plan " BERTH_EXAMPLES "/racks.json ";
  EXPECT_EQ(run_line(plan + "--drain a1,b1").out, run_line(plan + "--drain a1 --drain b1").out);

  const TempDir dir;
  const std::string cluster =
      dir.write("c.json", R"({"hosts": [{"id": "a,b", "cpus": 1, "memory_gib": 1}], "vms": []})");
  EXPECT_THAT(run_berth({"plan", cluster, "--drain", "a,b"}).out, HasSubstr("Close a,b"));
}

}  // namespace
}  // namespace berth
