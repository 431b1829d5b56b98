#include <sys/ioctl.h>
#include <unistd.h>

#include <charconv>
#include <iostream>
#include <string>

#include "cli/frame.h"
#include "io/environment.h"
#include "report/terminal.h"

namespace {

std::size_t terminal_columns() {
  constexpr std::size_t kUsualColumns = 80;
  const std::string given = berth::environment_variable("COLUMNS");
  std::size_t columns = 0;
  std::from_chars(given.data(), given.data() + given.size(), columns);
  if (winsize size{}; columns == 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) columns = size.ws_col;
  return columns == 0 ? kUsualColumns : columns;
}

}  // namespace

int main(int argc, char** argv) {
  berth::Console console{.out = std::cout,
                         .err = std::cerr,
                         .out_is_terminal = isatty(STDOUT_FILENO) == 1,
                         .err_is_terminal = isatty(STDERR_FILENO) == 1,
                         .in = isatty(STDIN_FILENO) == 1 ? &std::cin : nullptr};
  if (console.out_is_terminal) {
    // Tables go to either stream, so colour needs both.
    berth::set_terminal({.columns = terminal_columns(),
                         .colour = console.err_is_terminal &&
                                   berth::environment_variable("NO_COLOR").empty() &&
                                   berth::environment_variable("TERM") != "dumb"});
  }
  return berth::run_cli({argv + 1, argv + argc}, console);
}
