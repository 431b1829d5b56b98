#include <fmt/core.h>

#include <algorithm>

#include "base/few_of.h"
#include "base/phrases.h"
#include "platforms/libvirt/adapter.h"
#include "platforms/libvirt/assemble.h"

namespace berth::libvirt {
namespace {

using Verdict = Diagnosis::Verdict;
using Findings = std::vector<Diagnosis>;

std::string version_text(unsigned long version) {
  return fmt::format("{}.{}.{}", version / 1'000'000, version / 1000 % 1000, version % 1000);
}

// A read-only socket accepts any connection. This call changes nothing, but is refused there.
void check_write_access(virConnect* connection) {
  try {
    taken(virConnectGetDomainCapabilities(connection, nullptr, nullptr, nullptr, nullptr, 0));
  } catch (const CallError& failure) {
    if (failure.kind() == RemoteError::Kind::kDenied) throw;
  }
}

Diagnosis check_host(Link& link, const Survey& survey) {
  if (survey.failure) {
    return {
        Verdict::kBad, survey.id, survey.failure->what(),
        fmt::format("check that `virsh --readonly -c '{}' list` works without a prompt", link.host().uri)};
  }
  const std::string versions = fmt::format("libvirt {} and QEMU {}", version_text(survey.libvirt_version),
                                           version_text(survey.qemu_version));
  try {
    require_write_access(link);
    return {Verdict::kGood, survey.id, versions + ", with write access"};
  } catch (const RemoteError& failure) {
    return {Verdict::kWarning, survey.id, fmt::format("{}, read-only ({})", versions, failure.what()),
            "that is enough to plan; to apply, add the user to the host's libvirt group"};
  }
}

void check_versions(const std::vector<Survey>& surveys, Findings& findings) {
  constexpr unsigned long kResumesPostCopy = 8'005'000;
  const auto [oldest, newest] = std::ranges::minmax_element(surveys, {}, &Survey::qemu_version);
  if (oldest->qemu_version != newest->qemu_version) {
    findings.push_back({Verdict::kWarning, "versions",
                        fmt::format("QEMU is {} on {} and {} on {}", version_text(oldest->qemu_version),
                                    oldest->id, version_text(newest->qemu_version), newest->id),
                        "a migration to an older QEMU may fail; upgrade the older hosts"});
  }
  for (const Survey& survey : surveys) {
    if (survey.libvirt_version >= kResumesPostCopy) continue;
    findings.push_back({Verdict::kWarning, survey.id, "its libvirt cannot resume a post-copy that breaks off",
                        "keep to pre-copy, or upgrade to libvirt 8.5"});
  }
}

// Berth cannot open a connection from one host to another, so it looks for what is sure to fail.
void check_peers(Links& links, const std::vector<Survey>& surveys, Findings& findings) {
  const std::size_t before = findings.size();
  std::map<std::string, std::string> owners;
  for (const Survey& survey : surveys) {
    const HostSettings& host = links.at(survey.id).host();
    for (const std::string& mark : {"UUID " + survey.capabilities.uuid, "host name " + survey.hostname}) {
      if (const auto [owner, fresh] = owners.emplace(mark, survey.id); !fresh) {
        findings.push_back(
            {Verdict::kBad, survey.id,
             fmt::format("has the {} of {}, so libvirt takes them for one", mark, owner->second),
             "give each its own host name, and its own host_uuid in libvirtd.conf"});
      }
    }
    const std::string peer = uri_host(host.peer_uri);
    if ((peer.empty() || peer == "localhost") && host.peer_uri.find("socket=") == std::string::npos) {
      findings.push_back({Verdict::kBad, survey.id,
                          fmt::format("other hosts would reach themselves at {}", host.peer_uri),
                          "set its peer_uri to an address that they can use"});
    }
    if (host.migration_uri.empty() && survey.hostname.starts_with("localhost")) {
      findings.push_back({Verdict::kBad, survey.id, "calls itself localhost, so no memory can be sent to it",
                          "set its migration_uri, or give it a host name"});
    }
  }
  if (findings.size() > before) return;
  findings.push_back(
      {Verdict::kGood, "peers",
       "the hosts have distinct names and addresses; only a migration shows whether root on each "
       "can connect to the others"});
}

bool offers(const SnapshotHost& host, const VmNeeds& needs, std::initializer_list<std::string_view> kinds) {
  return std::ranges::all_of(needs.tags, [&](const std::string& tag) {
    return std::ranges::count(kinds, tag.substr(0, tag.find(':'))) == 0 ||
           std::ranges::binary_search(host.spec.tags, tag);
  });
}

Diagnosis check_tags(const Snapshot& snapshot, const std::string& subject,
                     std::initializer_list<std::string_view> kinds, const std::string& remedy) {
  std::vector<std::string> confined;
  for (const SnapshotVm& vm : snapshot.vms) {
    if (!vm.spec.active() || !vm.spec.migratable) continue;
    std::vector<std::string> lacking;
    for (const SnapshotHost& host : snapshot.hosts) {
      if (!offers(host, *vm.spec.needs, kinds)) lacking.push_back(host.spec.name);
    }
    if (!lacking.empty())
      confined.push_back(fmt::format("{} cannot go to {}", vm.spec.label(), few_of(lacking)));
  }
  if (confined.empty()) return {Verdict::kGood, subject, "every host suits every VM that can migrate"};
  return {Verdict::kWarning, subject, few_of(confined), remedy};
}

void check_vms(const std::vector<Survey>& surveys, const Settings& settings, Findings& findings) {
  std::vector<std::string> warnings;
  const Snapshot snapshot = assemble(surveys, settings, warnings);
  for (const std::string& warning : warnings) findings.push_back({Verdict::kWarning, "inventory", warning});
  std::vector<std::string> tied;
  for (const SnapshotVm& vm : snapshot.vms) {
    if (vm.spec.active() && !vm.spec.migratable)
      tied.push_back(vm.spec.label() + " " + vm.spec.needs->obstacle);
  }
  if (!tied.empty()) {
    findings.push_back({Verdict::kWarning, "unmovable VMs", few_of(tied),
                        "if a disk is in fact on shared storage, list its folder in shared_paths"});
  }
  findings.push_back(check_tags(snapshot, "storage", {"storage", "pool"},
                                "start the same pools, with the same names and paths, on every host"));
  findings.push_back(check_tags(snapshot, "networks", {"network", "bridge", "interface"},
                                "make the same networks on every host, or list a host's in its bridges"));
  findings.push_back(check_tags(snapshot, "CPUs", {"cpu", "machine"},
                                "give the VMs a CPU model and a machine type that every host has"));
}

}  // namespace

void require_write_access(Link& link) { link.call(Access::kWrite, check_write_access); }

std::vector<Diagnosis> diagnose(Links& links) {
  std::vector<Survey> surveys = survey_hosts(links, Inventory::Look::kQuick);
  Findings findings(surveys.size());
  links.for_each([&](std::size_t index, Link& link) { findings[index] = check_host(link, surveys[index]); });
  if (links.settings().unsafe_migration) {
    findings.push_back({Verdict::kWarning, "storage", "unsafe_migration turns off libvirt's check of disks",
                        "remove it, unless libvirt mistakes your shared storage for local"});
  }
  std::erase_if(surveys, [](const Survey& survey) { return survey.failure.has_value(); });
  if (surveys.empty()) return findings;
  check_versions(surveys, findings);
  if (surveys.size() > 1) check_peers(links, surveys, findings);
  check_vms(surveys, links.settings(), findings);
  return findings;
}

}  // namespace berth::libvirt
