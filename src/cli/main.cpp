#include <sys/ioctl.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "cli/frame.h"
#include "report/terminal.h"

namespace {

std::string_view variable(const char* name) {
  const char* const value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

std::size_t terminal_columns() {
  constexpr std::size_t kUsualColumns = 80;
  const std::string_view given = variable("COLUMNS");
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
    berth::set_terminal(
        {.columns = terminal_columns(),
         .colour = console.err_is_terminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb"});
  }
  return berth::run_cli({argv + 1, argv + argc}, console);
}
