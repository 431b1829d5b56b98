#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "app/first_contact.h"
#include "cli/commands.h"
#include "cli/inquiry_options.h"
#include "config/config.h"
#include "config/proposal.h"
#include "formats/output_file.h"
#include "formats/text.h"
#include "report/text.h"

namespace berth {
namespace {

std::vector<std::string> platform_names() {
  std::vector<std::string> names;
  for (const PlatformInfo& platform : platforms()) names.emplace_back(platform.name);
  return names;
}

std::string read_address(const std::string& address, std::string_view platform) {
  const bool is_web = address.starts_with("http") || platform == "proxmox";
  if (is_web && address.find('@') != std::string::npos)
    throw InputError("must not hold a user or password; secrets come from a file or the environment");
  if (platform != "proxmox" || address.find("://") != std::string::npos) return address;
  const bool has_port = address.find(':') != std::string::npos && !address.ends_with(']');
  return "https://" + address + (has_port ? "" : ":8006");
}

Starter read_starter(const Arguments& args) {
  Starter starter;
  const std::string name = args.choice("PLATFORM", platform_names()).value_or("");
  for (const PlatformInfo& platform : platforms()) {
    if (platform.name == name) starter.platform = platform;
  }
  starter.addresses =
      args.all_parsed("ADDRESS", [&](const std::string& text) { return read_address(text, name); });
  starter.cluster = args.text("--cluster").value_or(name.empty() ? "main" : name);
  if (trimmed(starter.cluster).empty()) throw InputError("--cluster", "is empty");
  starter.fingerprints = args.all_parsed("--fingerprint", canonical_fingerprint);
  if (args.has("--fingerprint") && starter.fingerprints.size() != starter.addresses.size())
    throw InputError("--fingerprint", "give one for each ADDRESS, in the same order");
  if (const auto file = args.text("--ca-file")) starter.ca_file = std::filesystem::absolute(*file);
  if (args.has("--fingerprint") && args.has("--ca-file"))
    throw InputError("give --ca-file or --fingerprint, not both");
  if (name == "libvirt" && (args.has("--fingerprint") || args.has("--ca-file")))
    throw InputError(
        "libvirt takes its certificates from its own folders, not from --ca-file or --fingerprint");
  return starter;
}

bool ask_about_certificate(const std::string& server, const std::string& fingerprint,
                           const Console& console) {
  console.err << fmt::format(
      "{} has a certificate that this machine does not trust. Its SHA-256 is\n  {}\n"
      "Compare that with what the server itself shows, as by 'pvenode cert info'.\n",
      printable(server), fingerprint);
  if (!console.err_is_terminal || isatty(STDIN_FILENO) != 1) {
    console.err << "If they are the same, run this again with --fingerprint and --force.\n";
    return false;
  }
  console.err << "Are they the same? [y/N] " << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  answer = lower_case(trimmed(answer));
  return answer == "y" || answer == "yes";
}

ExitStatus propose(const Arguments& args, const Console& console) {
  if (args.has("PLATFORM"))
    throw InputError("--propose", "is for the cluster in berth.toml, so give no PLATFORM");
  std::vector<std::string> warnings;
  const Cluster platform = load_config(config_path(args)).connect();
  console.out << proposed_tables(platform.inventory->snapshot(Inventory::Look::kThorough, warnings));
  for (const std::string& warning : warnings) console.warn(warning);
  return ExitStatus::kDone;
}

// Returns what was found, in words.
std::string connect(Starter& starter, const std::filesystem::path& file, const Arguments& args,
                    const Console& console) {
  std::vector<std::string> warnings;
  const auto confirm = [&console](const std::string& server, const std::string& fingerprint) {
    return ask_about_certificate(server, fingerprint, console);
  };
  const Snapshot snapshot = meet_cluster(starter, file, !args.has("--cluster"), confirm, warnings);
  for (const std::string& warning : warnings) console.warn(warning);
  return fmt::format("{} and {}", count_text(snapshot.hosts.size(), "host"),
                     count_text(snapshot.vms.size(), "VM"));
}

ExitStatus init(const Arguments& args, Console& console) {
  if (args.has("--propose")) return propose(args, console);
  const std::filesystem::path file = config_path(args).value_or("berth.toml");
  std::error_code unseen;
  if (std::filesystem::exists(std::filesystem::symlink_status(file, unseen)) && !args.has("--force"))
    throw InputError(file.string(),
                     "exists already; --force replaces it, and --propose only prints proposals");
  Starter starter = read_starter(args);
  OutputFile output(file);

  ExitStatus status = ExitStatus::kDone;
  std::string found;
  // What the platform refuses to write down, such as a password, is an error before anything is written.
  starter.text();
  try {
    if (!starter.addresses.empty()) found = connect(starter, file, args, console);
  } catch (const InputError& error) {
    console.error(error.what());
    status = ExitStatus::kBlocked;
  } catch (const RemoteError& error) {
    console.error(error.what());
    status = ExitStatus::kRemoteFailure;
  }
  output.write(starter.text());
  output.commit();

  const std::string name = printable(file.string());
  const std::string flag = args.has("--config") ? " --config " + name : "";
  if (found.empty()) {
    console.out << fmt::format(
        "Wrote {0}, without having seen the cluster. Fill in its address and credential, then:\n"
        "  berth doctor{1}\n  berth init --propose{1}\n  berth plan{1}\n",
        name, flag);
  } else {
    console.out << fmt::format(
        "Wrote {0}, for {2}. Read its [defaults], then:\n  berth doctor{1}\n  berth plan{1}\n", name, flag,
        found);
  }
  return status;
}

}  // namespace

Command init_command() {
  return {
      .name = "init",
      .summary = "Write a commented berth.toml, with limits proposed from the running cluster",
      .footer =
          "The cluster is only read. If it cannot be, the file is still written, and the exit status is\n"
          "3, or 1 if a credential is missing.\n\n"
          "Examples:\n"
          "  berth init proxmox pve1.example.com\n"
          "  berth init libvirt qemu+ssh://root@kvm1/system qemu+ssh://root@kvm2/system\n"
          "  berth init openstack mycloud\n"
          "  berth init --propose",
      .positionals = {{.name = "PLATFORM", .help = list_text(platform_names(), "or")},
                      {.name = "ADDRESS",
                       .help = "Proxmox nodes, a libvirt URI for each host, or a cloud in clouds.yaml",
                       .repeatable = true}},
      .options = {{.name = "--cluster",
                   .value = "NAME",
                   .help = "Its name in plans and records (default: its own)"},
                  {.name = "--fingerprint",
                   .value = "SHA256",
                   .help = "Trust this certificate; one for each ADDRESS",
                   .repeatable = true},
                  {.name = "--ca-file", .value = "FILE", .help = "Trust this authority"},
                  {.name = "--config", .value = "FILE", .help = "The file to write (default: berth.toml)"},
                  {.name = "--force", .help = "Replace the file if it exists"},
                  {.name = "--propose",
                   .help = "Write nothing, and print ratios and reserves for the configured cluster"}},
      .run = init};
}

}  // namespace berth
