// Runs the operator's commands on hosts, through a program such as ssh, and the gates made of them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "control/upgrade/parts.h"
#include "io/subprocess.h"

namespace berth {

// Each command is text for `sh`. Names and versions reach it only as variables.
struct TypeCommands {
  std::string run;
  std::string version;
  std::string inventory;  // Empty for none.
  std::map<std::string, std::string> variables;
  bool local = false;  // They run where Berth does, as for firmware that goes through a BMC.
};

struct ShellSettings {
  // The text to run is added as the last word, and {host} stands for the host's address.
  std::vector<std::string> shell;
  std::map<std::string, std::string> addresses;  // Of hosts whose ids are not their addresses.
  std::string markers = "/var/lib/berth-upgrades";
  std::string local_markers;
  std::string boot_id = "cat /proc/sys/kernel/random/boot_id";
  std::string reboot;
  Millis call_timeout_ms = kMinute;
  Millis inventory_timeout_ms = 10 * kMinute;
  std::map<std::string, TypeCommands> types;
};

// Its const calls may be made from several threads.
class HostShell : public HostCommands {
 public:
  struct Call {
    std::string host;
    bool local = false;
    std::string text;
    std::vector<std::string> arguments;
    std::map<std::string, std::string> variables;  // Beside BERTH_HOST and BERTH_ADDRESS.
    Millis timeout_ms = 0;                         // Zero for the usual.
  };

  explicit HostShell(ShellSettings settings) : settings_(std::move(settings)) {}

  // The status and output are the text's own. Throws a RemoteError unless it ran to its end.
  ProgramResult run(const Call& call) const;
  // What the type's inventory command prints.
  std::string inventory(const std::string& host, const std::string& type) const;

  std::string boot_id(const std::string& host) override;
  std::string version(const std::string& host, const std::string& type, const std::string& wanted) override;
  void prepare(const std::string& host, const std::string& type) override;
  void start(const HostJob& job) override;
  JobStatus look(const HostJob& job) override;

 private:
  std::vector<std::string> words_to_reach(const Call& call) const;
  const std::string& address_of(const std::string& host) const;
  const TypeCommands& commands_of(const std::string& type) const;
  Call call_for(const HostJob& job, std::string text) const;
  Call marker_call(const HostJob& job, std::string text) const;
  std::string output_of(const Call& call, const std::string& what) const;

  ShellSettings settings_;
};

struct CommandGateSettings {
  std::string name;
  std::string command;
  bool local = false;
  bool before = true;
  bool after = true;
  Millis timeout_ms = 0;
};

// As with monitoring plugins, status 0 is healthy, 1 and 2 are not, and any other is unknown.
std::shared_ptr<Gate> command_gate(std::shared_ptr<const HostShell> shell, CommandGateSettings settings);

// The last line of a program's output that is not blank, cut short if it is long.
std::string last_words(const std::string& output);

}  // namespace berth
