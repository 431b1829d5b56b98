#include <unistd.h>

#include <iostream>

#include "cli/frame.h"

int main(int argc, char** argv) {
  berth::Console console{.out = std::cout,
                         .err = std::cerr,
                         .out_is_terminal = isatty(STDOUT_FILENO) == 1,
                         .err_is_terminal = isatty(STDERR_FILENO) == 1,
                         .in = isatty(STDIN_FILENO) == 1 ? &std::cin : nullptr};
  return berth::run_cli({argv + 1, argv + argc}, console);
}
