// The man page, written from the table of commands.
#include <fmt/core.h>

#include <ostream>

#include "cli/commands.h"
#include "cli/help.h"

namespace berth {
namespace {

constexpr std::string_view kOpening = R"(.nr HY 0
.nh
.ad l
.SH NAME
berth \- predictive resource manager for VM fleets
.SH SYNOPSIS
.B berth
.I COMMAND
.RI [ ARGUMENTS ]
.RI [ OPTIONS ]
.SH DESCRIPTION
Berth plans few, safe moves for a libvirt, Proxmox VE or OpenStack cluster, and carries them out.
It fits host upgrades into maintenance windows, scales Kubernetes services, and replays traces.
)";

constexpr std::string_view kClosing = R"(.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
Something that was asked for is blocked.
.TP
.B 2
Bad input or usage, or output that cannot be written.
.TP
.B 3
A server or a host failed.
.TP
.B 70
A bug in Berth, or too little memory.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Anything but an empty value turns colour off, as \fBTERM=dumb\fR does. Only a terminal gets colour.
.TP
.B COLUMNS
The width of the terminal, in place of its own.
.SH FILES
.TP
.IR ./berth.toml ", " \(ti/.config/berth/berth.toml ", " /etc/berth/berth.toml
The configuration is the first of these, unless \fB\-\-config\fR or \fB$BERTH_CONFIG\fR names one.
.TP
.IR \(ti/.local/state/berth/berth.db ", or " /var/lib/berth/berth.db " for root"
The records, unless the configuration or \fB$XDG_STATE_HOME\fR puts them elsewhere.
.SH SEE ALSO
The full manual begins at \fIshare/doc/berth/README.md\fR, under \fI/usr\fR or wherever Berth is installed.
)";

// Keeps what a reader would copy as ASCII.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '"':
        escaped += "\\(dq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      case '~':
        escaped += "\\(ti";
        break;
      case '^':
        escaped += "\\(ha";
        break;
      case ',':
        escaped += ",\\:";
        break;  // A long list without spaces may break here.
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string details(const Command& command) {
  constexpr std::size_t kExampleWidth = 70;
  std::string text;
  for (Glossary& section : help_sections(command)) {
    std::erase_if(section.entries, [](const auto& entry) { return entry.term == "-h, --help"; });
    if (!section.entries.empty()) text += ".PP\n" + roff(section.title) + ":\n";
    for (const auto& [term, meaning] : section.entries)
      text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
  }
  if (!command.footer.empty()) text += ".PP\n" + roff(command.footer) + '\n';
  if (command.examples.empty()) return text;
  text += ".PP\n.EX\n";
  for (const std::string& example : command.examples) text += roff(example_text(example, kExampleWidth));
  return text + ".EE\n";
}

std::string sections_under(const Command& parent, const std::string& parent_path) {
  std::string text;
  for (const Command& command : parent.subcommands) {
    const std::string path = parent_path + ' ' + command.name;
    text += fmt::format(".SS {}\n{}.\n.PP\nUsage: {}\n{}{}", roff(path), roff(command.summary),
                        roff(usage_line(command, path)), details(command), sections_under(command, path));
  }
  return text;
}

}  // namespace

Command manual_command(const std::string& version) {
  return {.name = "manual",
          .summary = "Print the man page",
          .examples = {"berth manual | man -l -"},
          .run = [version](const Arguments&, Console& console) {
            const Command program = berth_program();
            console.out << fmt::format(".TH BERTH 1 \"\" \"Berth {}\"\n", version) << kOpening
                        << details(program) << ".SH COMMANDS\n"
                        << sections_under(program, program.name) << kClosing;
            return ExitStatus::kDone;
          }};
}

}  // namespace berth
