#include "config/rollout_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "config/config.h"
#include "config/durations.h"
#include "formats/files/input_file.h"
#include "formats/text.h"
#include "platforms/ceph/gate.h"

namespace berth {
namespace {

constexpr auto kRunKeys = std::to_array<std::string_view>(
    {"shell", "addresses", "reboot", "boot_id", "markers", "hand_over", "own_vm", "max_failures", "poll",
     "patience", "call_timeout", "inventory_timeout", "boot_timeout", "shutdown_timeout"});
constexpr auto kCommandKeys =
    std::to_array<std::string_view>({"script", "run", "version", "inventory", "env", "local", "timeout"});
constexpr auto kCommandGateKeys =
    std::to_array<std::string_view>({"type", "name", "command", "local", "when", "timeout"});
constexpr auto kCephGateKeys =
    std::to_array<std::string_view>({"type", "name", "command", "tolerate", "names", "timeout"});
constexpr auto kGateTypes = std::to_array<std::string_view>({"command", "ceph"});
constexpr auto kMoments = std::to_array<std::string_view>({"both", "before", "after"});

// Quoted, it must still fit one argument, which Linux limits to 128 KiB.
constexpr std::size_t kMostScriptKib = 24;
constexpr std::size_t kMostItems = 1000;
constexpr Millis kGateTimeout = 10 * kMinute;
constexpr Millis kCephTimeout = 30 * kMinute;

void read_time(const JsonObject& table, std::string_view key, Millis& time) {
  if (const auto value = table.find(key)) time = positive_duration(*value);
}

std::string checked_script(std::string text, const JsonValue& place) {
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) place.fail("is empty");
  if (text.size() > kMostScriptKib << 10U)
    place.fail(fmt::format("is over {} KiB; install it on the hosts, and call it there", kMostScriptKib));
  if (text.find('\0') != std::string::npos) place.fail("is not text for sh; save it as UTF-8");
  std::erase(text, '\r');
  return std::string(without_mark(text));
}

std::string script_in(const JsonValue& value) { return checked_script(std::string(value.text()), value); }

void read_script(const JsonObject& table, std::string_view key, std::string& text) {
  if (const auto value = table.find(key)) text = script_in(*value);
}

std::string script_file(const JsonValue& value, const ConfigPlace& place) {
  const std::filesystem::path path = place.resolve(value);
  std::error_code unseen;
  if (!std::filesystem::is_regular_file(path, unseen))
    value.fail(path.string() + " is no file that can be read");
  constexpr std::size_t kMostBytes = std::size_t{1} << 20U;
  return checked_script(value.in_place([&path] { return read_bytes(path, kMostBytes); }), value);
}

std::vector<std::string> words_in(const JsonValue& value) {
  std::vector<std::string> words;
  for (const JsonValue& word : value.items(kMostItems)) words.push_back(word.name());
  if (words.empty()) value.fail("must name a program");
  return words;
}

std::map<std::string, std::string> names_in(const std::optional<JsonValue>& table) {
  std::map<std::string, std::string> names;
  for (const JsonValue& entry : table ? table->members() : std::vector<JsonValue>())
    names.emplace(entry.key(), entry.name());
  return names;
}

std::map<std::string, std::string> variables_in(const JsonValue& table) {
  std::map<std::string, std::string> variables;
  for (const JsonValue& entry : table.members(kMostItems)) {
    const std::string_view name = entry.key();
    const auto is_plain = [](char letter) { return is_letter(letter) || is_digit(letter) || letter == '_'; };
    if (name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, is_plain))
      entry.fail("is no name for a variable");
    if (name.starts_with("BERTH_")) entry.fail("names that begin with BERTH_ are Berth's own");
    variables.emplace(name, entry.label());
  }
  return variables;
}

void read_run_table(const JsonValue& value, RolloutConfig& rollout) {
  const JsonObject table(value, kRunKeys);
  ShellSettings& shell = rollout.shell;
  shell.shell = words_in(table.at("shell"));
  // Otherwise every host's upgrade would land on one machine.
  if (std::ranges::none_of(shell.shell,
                           [](const std::string& word) { return word.find("{host}") != std::string::npos; }))
    table.at("shell").fail(R"(must have {host} in it, as in ["ssh", "-o", "BatchMode=yes", "root@{host}"])");
  shell.addresses = names_in(table.find("addresses"));
  read_script(table, "reboot", shell.reboot);
  read_script(table, "boot_id", shell.boot_id);
  read_script(table, "hand_over", rollout.hand_over);
  if (const auto folder = table.find("markers")) {
    shell.markers = folder->name();
    if (!shell.markers.starts_with('/')) folder->fail("must be an absolute path on the hosts");
  }
  if (const auto vm = table.find("own_vm")) rollout.own_vm = vm->name();
  if (const auto count = table.find("max_failures"))
    rollout.settings.max_failures = count->whole_number(1, limits::kSnapshotHosts);
  read_time(table, "call_timeout", shell.call_timeout_ms);
  read_time(table, "inventory_timeout", shell.inventory_timeout_ms);
  read_time(table, "poll", rollout.settings.poll_ms);
  read_time(table, "patience", rollout.settings.patience_ms);
  read_time(table, "boot_timeout", rollout.settings.boot_timeout_ms);
  read_time(table, "shutdown_timeout", rollout.settings.shutdown_timeout_ms);
}

void read_type(const JsonValue& value, const ConfigPlace& place, RolloutConfig& rollout) {
  const JsonObject table(value, kCommandKeys);
  const std::string type(value.key());
  if (trimmed(type).empty()) value.fail("needs the name of a type");
  TypeCommands& commands = rollout.shell.types[type];
  if (const auto file = table.find("script")) {
    const std::string text = script_file(*file, place);
    commands = {.run = "set -- run; " + text,
                .version = "set -- version; " + text,
                .inventory = "set -- inventory; " + text};
  }
  read_script(table, "run", commands.run);
  read_script(table, "version", commands.version);
  read_script(table, "inventory", commands.inventory);
  if (commands.run.empty()) table.fail("needs `run`, or a `script`");
  if (commands.version.empty())
    table.fail("needs `version`, since an upgrade has succeeded only once it is read back");
  if (const auto variables = table.find("env")) commands.variables = variables_in(*variables);
  if (const auto local = table.find("local")) commands.local = local->boolean();
  if (table.find("timeout")) read_time(table, "timeout", rollout.settings.command_timeouts_ms[type]);
}

std::shared_ptr<Gate> read_ceph_gate(const JsonObject& table, const RolloutConfig& rollout) {
  CephGateSettings gate{.names = names_in(table.find("names")),
                        .timeout_ms = kCephTimeout,
                        .call_timeout_ms = rollout.shell.call_timeout_ms};
  if (const auto name = table.find("name")) gate.name = name->name();
  if (const auto command = table.find("command")) gate.command = words_in(*command);
  if (const auto checks = table.find("tolerate")) {
    for (const JsonValue& check : checks->items(kMostItems)) gate.tolerated.insert(check.name());
  }
  read_time(table, "timeout", gate.timeout_ms);
  return ceph_gate(std::move(gate));
}

std::shared_ptr<Gate> read_gate(const JsonValue& value, const RolloutConfig& rollout) {
  const auto type = value.find("type");
  if (type && kGateTypes.at(type->word(kGateTypes)) == "ceph")
    return read_ceph_gate({value, kCephGateKeys}, rollout);
  const JsonObject table(value, kCommandGateKeys);
  CommandGateSettings gate{
      .name = table.at("name").name(), .command = script_in(table.at("command")), .timeout_ms = kGateTimeout};
  if (const auto local = table.find("local")) gate.local = local->boolean();
  if (const auto when = table.find("when")) {
    const std::string_view moment = kMoments.at(when->word(kMoments));
    gate.before = moment != "after";
    gate.after = moment != "before";
  }
  read_time(table, "timeout", gate.timeout_ms);
  return command_gate(rollout.hosts, std::move(gate));
}

}  // namespace

RolloutConfig read_rollout_config(const Config& config) {
  const std::optional<JsonValue> upgrade = config.table("upgrade");
  const std::optional<JsonValue> run = upgrade ? upgrade->find("run") : std::nullopt;
  if (!upgrade || !run)
    config.root().fail("needs [upgrade.run], with the `shell` by which Berth reaches a host");

  RolloutConfig rollout;
  rollout.shell.local_markers =
      std::filesystem::absolute(config.state.file).parent_path() / "upgrade-markers";
  read_run_table(*run, rollout);
  if (const auto types = upgrade->find("commands")) {
    for (const JsonValue& type : types->members(kMostItems)) read_type(type, config.place, rollout);
  }
  rollout.hosts = std::make_shared<HostShell>(rollout.shell);
  const std::optional<JsonValue> gates = upgrade->find("gates");
  for (const JsonValue& entry : gates ? gates->items(kMostItems) : std::vector<JsonValue>()) {
    std::shared_ptr<Gate> gate = read_gate(entry, rollout);
    if (std::ranges::count(rollout.gates, gate->name(), &Gate::name) > 0)
      entry.fail("another gate is called " + gate->name());
    rollout.gates.push_back(std::move(gate));
  }
  return rollout;
}

}  // namespace berth
