#include <fmt/core.h>

#include <optional>

#include "app/first_contact.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "config/config.h"
#include "config/proposal.h"
#include "formats/files/output_file.h"
#include "formats/text.h"
#include "report/facts.h"
#include "report/text.h"

namespace berth {
namespace {

Names platform_names() { return names_of(platforms()); }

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
  if (console.err_is_terminal && console.in != nullptr) return console.agrees("Are they the same?");
  console.err << "If they are the same, run this again with --fingerprint and --force.\n";
  return false;
}

ExitStatus propose(const Arguments& args, const Console& console) {
  if (args.has("PLATFORM"))
    throw InputError("--propose", "is for the cluster in berth.toml, so give no PLATFORM");
  std::vector<std::string> warnings;
  const Cluster platform = load_config(config_path(args)).connect();
  const std::string tables = proposed_tables(read_cluster(platform, console, warnings));
  console.out << (args.has("--json") ? facts_json({{"text", tables}}) : tables);
  console.warn_all(warnings);
  return ExitStatus::kDone;
}

Snapshot connect(Starter& starter, const std::filesystem::path& file, const Arguments& args,
                 const Console& console) {
  std::vector<std::string> warnings;
  const auto confirm = [&console](const std::string& server, const std::string& fingerprint) {
    return ask_about_certificate(server, fingerprint, console);
  };
  Snapshot snapshot = meet_cluster(starter, file, !args.has("--cluster"), confirm, warnings);
  console.warn_all(warnings);
  return snapshot;
}

std::string next_steps(const std::filesystem::path& file, const std::optional<Snapshot>& found,
                       const Arguments& args) {
  const std::string name = printable(file.string());
  const std::string flag = args.has("--config") ? " --config " + name : "";
  if (!found) {
    return paragraph(fmt::format(
               "Wrote {}, without having seen the cluster. Fill in its address and credential, then:",
               name)) +
           fmt::format("  berth doctor{0}\n  berth init --propose{0}\n  berth plan{0}\n", flag);
  }
  return paragraph(fmt::format("Wrote {}, for {} and {}. Read its [defaults], then:", name,
                               count_text(found->hosts.size(), "host"),
                               count_text(found->vms.size(), "VM"))) +
         fmt::format("  berth doctor{0}\n  berth plan{0}\n", flag);
}

ExitStatus init(const Arguments& args, Console& console) {
  if (args.has("--propose")) return propose(args, console);
  const std::filesystem::path file = config_path(args).value_or("berth.toml");
  const bool writes = !args.has("--print");
  if (writes) refuse_to_replace(file, args);
  Starter starter = read_starter(args);
  std::optional<OutputFile> output;
  if (writes) output.emplace(file);

  ExitStatus status = ExitStatus::kDone;
  std::optional<Snapshot> found;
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
  const std::string text = starter.text();
  if (output) {
    output->write(text);
    output->commit();
  }
  if (args.has("--json")) {
    Facts facts{{"file", file.string()}, {"text", text}};
    if (!writes) facts.front().second = nullptr;
    if (found) facts.insert(facts.end(), {{"hosts", found->hosts.size()}, {"vms", found->vms.size()}});
    console.out << facts_json(facts);
  } else {
    console.out << (writes ? next_steps(file, found, args) : text);
  }
  return status;
}

}  // namespace

Command init_command() {
  return {
      .name = "init",
      .summary = "Write a commented berth.toml, with limits proposed from the running cluster",
      .footer =
          "The cluster is only read. If it cannot be, the file is still written, and the exit status "
          "is 3, or 1 if a credential is missing.",
      .examples = {"berth init proxmox pve1.example.com",
                   "berth init libvirt qemu+ssh://root@kvm1/system qemu+ssh://root@kvm2/system",
                   "berth init openstack mycloud", "berth init --propose"},
      .positionals = {{.name = "PLATFORM",
                       .help = list_text(platform_names(), "or"),
                       .choices = platform_names()},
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
                  force_option("the file if it exists"),
                  {.name = "--print", .help = "Print the file instead of writing it"},
                  {.name = "--propose",
                   .help = "Write nothing, and print ratios and reserves for the configured cluster"},
                  json_option()},
      .run = init};
}

}  // namespace berth
