#include "platforms/shell/host_shell.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/remote_error.h"
#include "formats/text.h"
#include "platforms/words.h"

namespace berth {
namespace {

using Kind = RemoteError::Kind;

constexpr std::string_view kHostField = "{host}";
constexpr std::string_view kBlanks = " \t\r\n";
// They tell the text's output from a login's, and its status from ssh's.
constexpr std::string_view kBegin = "\nberth-begin\n";
constexpr std::string_view kEnd = "\nberth-end ";

// A marker is a folder. Whoever holds its lock decides whether the job starts, and the job then keeps
// the lock, so that one that has died can be told from one that is slow.
constexpr const char* kEnterMarker = R"sh(set -e
(umask 077; mkdir -p "$1")
cd "$1"
exec 9>lock
)sh";

constexpr const char* kStart = R"sh([ ! -e started ] || exit 0
flock -w 10 9
[ ! -e started ] || exit 0
if [ -e withdrawn ]; then echo "the request came too late" >&2; exit 1; fi
printf '%s\n' "$2" >command
: >started
sync started . ..
trap '' HUP
setsid sh -c "$3" </dev/null >log 2>&1 &
)sh";

constexpr const char* kSupervise = R"sh(read -r began rest </proc/uptime
sh ./command
status=$?
read -r ended rest </proc/uptime
echo "$status $began $ended" >status.new && sync status.new && mv status.new status && sync .
)sh";

constexpr const char* kLook = R"sh(free=yes
flock -n 9 || free=no
if [ -e status ]; then echo "ended $(cat status)"; tail -c 2000 log
elif [ -e started ] && [ $free = no ]; then echo running
elif [ -e started ]; then echo lost
elif [ $free = no ]; then echo "it is being started" >&2; exit 1
else : >withdrawn; sync withdrawn . ..; echo never
fi
)sh";

constexpr const char* kPrepare = R"sh(for tool in flock setsid sync; do
  command -v $tool >/dev/null || { echo "$tool is not installed" >&2; exit 1; }
done
(umask 077; mkdir -p "$1") || exit 1
[ -w "$1" ] || { echo "$1 is not writable" >&2; exit 1; }
)sh";

std::string shell_word(std::string_view text) {
  // It would end the argument, and with it the quoting.
  if (text.find('\0') != std::string_view::npos)
    throw RemoteError(Kind::kRefused, in_quotes(text), "holds a null byte, which no command can take");
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + '\'';
}

// ssh hands its host name to other shells, as in ProxyCommand, and takes a leading dash for an option.
bool is_plain_address(std::string_view address) { return is_plain_word(address, "._-:@"); }

std::string stripped(const std::string& text) {
  const std::size_t first = text.find_first_not_of(kBlanks);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string failure_text(const ProgramResult& result) {
  const std::string words = last_words(result.err).empty() ? last_words(result.out) : last_words(result.err);
  return fmt::format("ended with status {}{}{}", result.status, words.empty() ? "" : ": ", words);
}

class CommandGate : public Gate {
 public:
  CommandGate(std::shared_ptr<const HostShell> shell, CommandGateSettings settings)
      : Gate(settings.name, settings.timeout_ms), shell_(std::move(shell)), settings_(std::move(settings)) {}

  std::optional<std::string> objection(const std::string& host, Moment moment) override {
    const bool before = moment == Moment::kBefore;
    if (!(before ? settings_.before : settings_.after)) return std::nullopt;
    const ProgramResult result = shell_->run({.host = host,
                                              .local = settings_.local,
                                              .text = settings_.command,
                                              .variables = {{"BERTH_WHEN", before ? "before" : "after"}}});
    if (result.status == 0) return std::nullopt;
    if (result.status > 2) throw RemoteError(Kind::kBroken, "the gate " + name(), failure_text(result));
    return "it " + failure_text(result);
  }

 private:
  std::shared_ptr<const HostShell> shell_;
  CommandGateSettings settings_;
};

}  // namespace

std::string last_words(const std::string& output) {
  constexpr std::size_t kMostLetters = 200;
  const std::string text = stripped(output);
  const std::string line = stripped(text.substr(text.find_last_of("\r\n") + 1));
  return line.size() <= kMostLetters ? line : line.substr(0, kMostLetters) + "...";
}

std::shared_ptr<Gate> command_gate(std::shared_ptr<const HostShell> shell, CommandGateSettings settings) {
  return std::make_shared<CommandGate>(std::move(shell), std::move(settings));
}

const std::string& HostShell::address_of(const std::string& host) const {
  const auto found = settings_.addresses.find(host);
  return found == settings_.addresses.end() ? host : found->second;
}

std::vector<std::string> HostShell::words_to_reach(const Call& call) const {
  if (call.local) return {"sh", "-c"};
  const std::string& address = address_of(call.host);
  std::vector<std::string> words = settings_.shell;
  for (std::string& word : words) {
    for (std::size_t at = word.find(kHostField); at != std::string::npos; at = word.find(kHostField, at)) {
      if (!is_plain_address(address))
        throw RemoteError(
            Kind::kRefused, call.host,
            in_quotes(address) + " is no plain address; give the host one in upgrade.run.addresses");
      word.replace(at, kHostField.size(), address);
    }
  }
  return words;
}

ProgramResult HostShell::run(const Call& call) const {
  std::map<std::string, std::string> variables = call.variables;
  variables["BERTH_HOST"] = call.host;
  variables["BERTH_ADDRESS"] = address_of(call.host);
  std::string text = fmt::format("printf {}; env", shell_word(kBegin));
  for (const auto& [name, value] : variables) text += ' ' + shell_word(fmt::format("{}={}", name, value));
  text += fmt::format(" sh -c {} berth", shell_word(call.text));
  for (const std::string& argument : call.arguments) text += ' ' + shell_word(argument);
  text += fmt::format(" </dev/null; printf {} $?", shell_word(std::string(kEnd) + "%s\n"));

  std::vector<std::string> words = words_to_reach(call);
  words.push_back(std::move(text));
  ProgramResult result;
  try {
    result = run_process(words, {}, call.timeout_ms > 0 ? call.timeout_ms : settings_.call_timeout_ms);
  } catch (const RemoteError& error) {
    throw RemoteError(error.kind(), call.host, error.what());
  }
  const std::size_t begin = result.out.find(kBegin);
  const std::size_t end = result.out.rfind(kEnd);
  int status = 0;
  if (begin == std::string::npos || end == std::string::npos || end < begin + kBegin.size() ||
      !(std::istringstream(result.out.substr(end + kEnd.size())) >> status)) {
    result.out.clear();
    throw RemoteError(Kind::kUnreachable, call.host,
                      fmt::format("gave no answer, and {} {}", words.front(), failure_text(result)));
  }
  return {status, result.out.substr(begin + kBegin.size(), end - begin - kBegin.size()), result.err};
}

std::string HostShell::output_of(const Call& call, const std::string& what) const {
  const ProgramResult result = run(call);
  if (result.status != 0) throw RemoteError(Kind::kBroken, call.host, what + ' ' + failure_text(result));
  return stripped(result.out);
}

const TypeCommands& HostShell::commands_of(const std::string& type) const {
  const auto found = settings_.types.find(type);
  if (found == settings_.types.end())
    throw RemoteError(Kind::kRefused, type, "has no table in upgrade.commands");
  return found->second;
}

HostShell::Call HostShell::call_for(const HostJob& job, std::string text) const {
  Call call{.host = job.host, .text = std::move(text)};
  if (job.type.empty()) return call;
  const TypeCommands& commands = commands_of(job.type);
  call.local = commands.local;
  call.variables = commands.variables;
  call.variables["BERTH_TYPE"] = job.type;
  call.variables["BERTH_VERSION"] = job.version;
  return call;
}

HostShell::Call HostShell::marker_call(const HostJob& job, std::string text) const {
  Call call = call_for(job, std::move(text));
  call.arguments = {
      fmt::format("{}/v1/{}", call.local ? settings_.local_markers : settings_.markers, job.marker)};
  return call;
}

std::string HostShell::inventory(const std::string& host, const std::string& type) const {
  Call call = call_for({.host = host, .type = type}, commands_of(type).inventory);
  call.timeout_ms = settings_.inventory_timeout_ms;
  return output_of(call, "the inventory of " + type);
}

std::string HostShell::boot_id(const std::string& host) {
  std::string id = output_of({.host = host, .text = settings_.boot_id}, "reading its boot id");
  if (id.empty()) throw RemoteError(Kind::kBroken, host, "its boot id is empty");
  return id;
}

std::string HostShell::version(const std::string& host, const std::string& type, const std::string& wanted) {
  const Call call = call_for({.host = host, .type = type, .version = wanted}, commands_of(type).version);
  return last_words(output_of(call, "reading the version of " + type));
}

void HostShell::prepare(const std::string& host, const std::string& type) {
  output_of(marker_call({.host = host, .type = type}, kPrepare), "making room for markers");
}

void HostShell::start(const HostJob& job) {
  Call call = marker_call(job, std::string(kEnterMarker) + kStart);
  call.arguments.push_back(job.type.empty() ? settings_.reboot : commands_of(job.type).run);
  call.arguments.emplace_back(kSupervise);
  output_of(call, "starting " + (job.type.empty() ? "the reboot" : job.type));
}

JobStatus HostShell::look(const HostJob& job) {
  const Call call = marker_call(job, std::string(kEnterMarker) + kLook);
  const std::string& folder = call.arguments.front();
  const std::string output = output_of(call, "reading " + folder);
  if (output == "running") return {.stage = JobStatus::Stage::kRunning};
  if (output == "lost") return {.stage = JobStatus::Stage::kLost};
  if (output == "never") return {.stage = JobStatus::Stage::kNeverStarted};

  const std::size_t line_end = std::min(output.find('\n'), output.size());
  std::string word;
  int status = 0;
  double began_s = 0;
  double ended_s = 0;
  if (!(std::istringstream(output.substr(0, line_end)) >> word >> status >> began_s >> ended_s) ||
      word != "ended")
    throw RemoteError(Kind::kBroken, job.host, fmt::format("{} holds {}", folder, in_quotes(output)));
  const std::string words = last_words(output.substr(line_end));
  return {.stage = JobStatus::Stage::kEnded,
          .status = status,
          .duration_ms = std::max<Millis>(from_seconds(ended_s - began_s), 1),
          .last_words = words.empty() ? "" : fmt::format("{} (see {}/log)", words, folder)};
}

}  // namespace berth
