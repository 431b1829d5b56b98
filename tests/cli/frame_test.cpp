#include "cli/frame.h"

#include <gmock/gmock.h>

#include <fstream>

#include "report/text.h"
#include "support/run_berth.h"

namespace berth {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;
using Words = std::vector<std::string>;

std::string parse_colour(const std::string& text) {
  if (text != "red") throw InputError("'" + text + "' is not a colour");
  return "#f00";
}

ExitStatus echo(const Arguments& args, Console& console) {
  const auto count = args.whole_number("--count", -1, 9);
  const auto colour = args.parsed("--colour", parse_colour);
  const auto goal = args.choice("--goal", {"even", "pack"});
  console.out << args.required("FILE") << '|' << list_text(args.texts("MORE")) << '|'
              << list_text(args.texts("--host")) << '|' << count.value_or(0) << '|' << colour.value_or("")
              << '|' << goal.value_or("");
  if (args.has("--secret")) args.text("--undeclared");
  if (!args.has("--block")) return ExitStatus::kDone;
  console.warn("one\nline");
  return ExitStatus::kBlocked;
}

// Runs `berth upgrade plan` in a program that has only that command.
CliResult plan(Words args) {
  const Command inner{.name = "plan",
                      .summary = "Plan upgrades",
                      .examples = {"berth upgrade plan a.csv"},
                      .positionals = {{.name = "FILE", .help = "The upgrades", .required = true},
                                      {.name = "MORE", .repeatable = true}},
                      .options = {{.name = "--host", .value = "ID", .help = "A host", .repeatable = true},
                                  {.name = "--count", .value = "N", .alias = "--number"},
                                  {.name = "--colour", .value = "NAME", .group = "Looks"},
                                  {.name = "--goal", .value = "GOAL"},
                                  {.name = "--block", .alias = "-b"},
                                  {.name = "--secret", .hidden = true}},
                      .run = echo};
  args.insert(args.begin(), {"upgrade", "plan"});
  return run_berth(args, {.name = "berth", .subcommands = {{.name = "upgrade", .subcommands = {inner}}}});
}

void expect_usage_error(const CliResult& result, const std::string& cause) {
  EXPECT_EQ(result.status, 2) << cause;
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, MatchesRegex("berth: [^\n]*\n"));
  EXPECT_THAT(result.err, HasSubstr(cause));
}

TEST(Frame, PrintsItsVersion) { EXPECT_THAT(run_berth({"--version"}).out, MatchesRegex("berth [0-9.]+\n")); }

TEST(Frame, NoArgumentsPrintTheHelp) {
  const CliResult result = run_berth({});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("Usage: berth"));
  EXPECT_EQ(result.out, run_berth({"--help"}).out);
}

TEST(Frame, HelpShowsGroupsAndExamplesButNotHiddenOptions) {
  const std::string help = plan({"--help"}).out;
  EXPECT_THAT(help, HasSubstr("Usage: berth upgrade plan FILE [MORE]... [OPTIONS]\n"));
  EXPECT_THAT(help, HasSubstr("--host ID...         A host\n"));
  EXPECT_THAT(help, HasSubstr("Looks:\n  --colour NAME\n"));
  EXPECT_THAT(help, testing::EndsWith("  berth upgrade plan a.csv\n"));
  EXPECT_THAT(help, Not(HasSubstr("--secret")));
}

TEST(Frame, PassesTypedValuesToANestedCommand) {
  EXPECT_EQ(plan({"--host", "a", "f", "--host=b", "--count", "-1", "--colour", "red", "--goal", "pack"}).out,
            "f||a and b|-1|#f00|pack");
  EXPECT_EQ(plan({"f", "g", "h"}).out, "f|g and h||0||");
}

TEST(Frame, AnAliasIsTheSameOption) {
  EXPECT_EQ(plan({"f", "-b"}).status, 1);
  EXPECT_EQ(plan({"f", "--number", "3"}).out, "f|||3||");
  expect_usage_error(plan({"f", "--number=1", "--count=2"}), "--count may be given only once");
}

TEST(Frame, HelpIsOnlyAWordWhereNoCommandCouldStand) { EXPECT_EQ(plan({"help"}).out, "help|||0||"); }

TEST(Frame, AValueMayLookLikeACommandOrAListOrAnOption) {
  EXPECT_EQ(plan({"upgrade", "plan", "--host", "[a,b]"}).out, "upgrade|plan|[a,b]|0||");
  EXPECT_EQ(plan({"--", "-f"}).out, "-f|||0||");
}

TEST(Frame, ReturnsTheCommandsStatusAndKeepsWarningsOffStandardOutput) {
  const CliResult result = plan({"f", "--block"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.err, "berth: warning: one\\x0aline\n");
}

TEST(Frame, NamesWhatItDoesNotKnow) {
  expect_usage_error(run_berth({"simulat", "--json"}), "unknown command 'simulat'");
  expect_usage_error(plan({"--rack", "a"}), "unknown option '--rack'; see 'berth upgrade plan --help'");
  expect_usage_error(run_berth({"a", "b"}, {.name = "berth", .positionals = {{.name = "DIR"}}}),
                     "unexpected argument 'b'");
}

TEST(Frame, NamesWhatIsMissingOrRepeated) {
  expect_usage_error(plan({}), "FILE is required");
  expect_usage_error(plan({"f", "--count"}), "--count");
  expect_usage_error(plan({"f", "--host", "--block"}), "--host: expected ID, not '--block'");
  expect_usage_error(plan({"f", "--count=1", "--count=2"}), "--count may be given only once");
  expect_usage_error(plan({"f", "--block=false"}), "--block takes no value");
}

TEST(Frame, ABadValueNamesItsOption) {
  expect_usage_error(plan({"f", "--colour", "loud"}), "--colour: 'loud' is not a colour");
  expect_usage_error(plan({"f", "--goal", "win"}), "--goal: 'win' is not even or pack");
  for (const std::string count : {"10", "-2", "1.5", "", "99999999999999999999"}) {
    expect_usage_error(plan({"f", "--count", count}),
                       "--count: '" + count + "' is not a whole number from -1 to 9");
  }
}

TEST(Frame, ABugIsNotBlamedOnTheUser) {
  const CliResult result = plan({"f", "--secret"});
  EXPECT_EQ(result.status, 70);
  EXPECT_THAT(result.err, HasSubstr("berth: internal error"));
}

TEST(Frame, OutputThatCannotBeWrittenIsAnError) {
  std::ofstream full_disk("/dev/full");
  std::ostringstream err;
  Console console{.out = full_disk, .err = err};
  EXPECT_EQ(run_cli({"--version"}, console), 2);
  EXPECT_EQ(err.str(), "berth: standard output: cannot be written\n");
}

}  // namespace
}  // namespace berth
