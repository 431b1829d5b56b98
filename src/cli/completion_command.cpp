// Each script asks the program what may come next, so it knows nothing that could go out of date.
#include <ostream>

#include "cli/commands.h"
#include "cli/completion.h"

namespace berth {
namespace {

constexpr std::string_view kBash = R"script(# Completes berth's commands in bash.
_berth() {
  local word
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    if [[ $word == '<files>' ]]; then
      compopt -o default
    else
      # To bash, what follows = is a word of its own.
      COMPREPLY+=("${word#--*=}")
    fi
  done < <("${1/#\~/$HOME}" completion bash --line "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
}
complete -F _berth berth
)script";

constexpr std::string_view kZsh = R"script(#compdef berth
_berth() {
  local -a found
  found=(${(f)"$(${~words[1]} completion zsh --line "${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
  if [[ $found[1] == '<files>' ]]; then
    compset -P '--*='
    _files
  else
    found=(${found/$'\t'/:})
    _describe berth found
  fi
}
if [[ $funcstack[1] == _berth ]]; then _berth "$@"; else compdef _berth berth; fi
)script";

constexpr std::string_view kFish = R"script(# Completes berth's commands in fish.
function __berth_candidates
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~' $HOME -- $words[1])
    $program completion fish --line "$words $typed" 2>/dev/null
end
complete --command berth --no-files --arguments '(__berth_candidates | string match --invert "<files>")'
complete --command berth --force-files --condition '__berth_candidates | string match --quiet "<files>"'
)script";

Names shells() { return {"bash", "zsh", "fish"}; }

ExitStatus print_completion(const Arguments& args, Console& console) {
  const auto shell = args.choice("SHELL", shells());
  if (const auto line = args.text("--line")) {
    const Completions found = complete(berth_program(), *line);
    if (found.files) console.out << "<files>\n";
    for (const auto& [text, help] : found.words)
      console.out << text << (help.empty() ? "" : "\t") << help << '\n';
  } else if (shell == "bash") {
    console.out << kBash;
  } else {
    console.out << (shell == "zsh" ? kZsh : kFish);
  }
  return ExitStatus::kDone;
}

}  // namespace

Command completion_command() {
  return {
      .name = "completion",
      .summary = "Print a script with which a shell completes these commands",
      .footer = "Installing Berth puts all three in place.",
      .examples = {"source <(berth completion bash)", "berth completion fish | source"},
      .positionals = {{.name = "SHELL", .help = "bash, zsh or fish", .required = true, .choices = shells()}},
      .options = {{.name = "--line", .value = "TEXT", .help = "Complete this line", .hidden = true}},
      .run = print_completion};
}

}  // namespace berth
