// A checkpoint is an internal snapshot: QEMU pauses the guest and writes its memory into its qcow2
// disks, so the two cannot part. libvirt would refuse to migrate a domain whose snapshots it knew of,
// so Berth keeps their descriptions, and lends one to libvirt only to delete or restore it.
#include <fmt/core.h>

#include <algorithm>

#include "io/clock.h"
#include "platforms/libvirt/adapter.h"
#include "platforms/libvirt/storage.h"

namespace berth::libvirt {
namespace {

using Kind = RemoteError::Kind;

constexpr std::string_view kCheckpointPrefix = "berth-";

std::string checkpoint_obstacle(const Domain& domain) {
  if (!domain.tie.empty()) return domain.tie;
  if (!domain.nvram.empty()) return "has UEFI variables, which an internal snapshot leaves out";
  bool has_room = false;
  for (const Disk& disk : domain.disks) {
    if (disk.read_only) continue;
    if (disk.shareable) return fmt::format("shares its disk {} with other VMs", disk.target);
    if (disk.format != "qcow2")
      return fmt::format("has a {} disk ({}), and not qcow2", disk.format, disk.target);
    if (disk.left_out_of_snapshots) return fmt::format("keeps its disk {} out of snapshots", disk.target);
    has_room = true;
  }
  return has_room ? "" : "has no disk to hold its memory";
}

Owned<virDomainSnapshot> lend(virDomain* domain, const Checkpoint& checkpoint) {
  return Owned<virDomainSnapshot>(checked(virDomainSnapshotCreateXML(domain, checkpoint.description.c_str(),
                                                                     VIR_DOMAIN_SNAPSHOT_CREATE_REDEFINE)));
}

void take_back_loans(virDomain* domain) {
  for (const auto& snapshot : list_all(virDomainListAllSnapshots, domain, 0)) {
    if (std::string_view(checked(virDomainSnapshotGetName(snapshot.get()))).starts_with(kCheckpointPrefix))
      checked(virDomainSnapshotDelete(snapshot.get(), VIR_DOMAIN_SNAPSHOT_DELETE_METADATA_ONLY));
  }
}

Owned<virDomain> define(virConnect* connection, const KeptVm& vm) {
  return Owned<virDomain>(checked(virDomainDefineXML(connection, vm.definition.c_str())));
}

void start_domain(virConnect* connection, const KeptVm& vm, const std::optional<Checkpoint>& from) {
  if (is_running_at(connection, vm.identity)) return;
  try {
    const Owned<virDomain> domain = define(connection, vm);
    checked(virDomainSetAutostart(domain.get(), 0));
    // Memory that this host once saved would not match the disks any more.
    checked(
        from ? virDomainRevertToSnapshot(lend(domain.get(), *from).get(), VIR_DOMAIN_SNAPSHOT_REVERT_RUNNING)
             : virDomainCreateWithFlags(domain.get(), VIR_DOMAIN_START_FORCE_BOOT));
  } catch (const CallError& failure) {
    if (failure.kind() == Kind::kUnreachable || is_running_at(connection, vm.identity)) throw;
    throw CallError(Kind::kRefused, failure.what());
  }
}

KeptVm describe_domain(virConnect* connection, const std::string& id,
                       const std::vector<std::string>& shared) {
  const Owned<virDomain> domain = domain_at(connection, id);
  KeptVm vm{.identity = uuid_of(domain.get()), .definition = definition_of(domain.get())};
  const Domain defined = read_domain(vm.definition);
  const std::vector<Pool> pools = read_pools(connection);
  vm.obstacle =
      defined.tie.empty() ? storage_need(defined, {pools, shared}, /*live=*/false).obstacle : defined.tie;
  if (starts_with_host(domain.get())) {
    vm.obstacle =
        "starts with its host, which would run it twice on its return (see `virsh autostart --disable`)";
  }
  return vm;
}

class LibvirtRecovery final : public Recovery {
 public:
  explicit LibvirtRecovery(std::shared_ptr<Links> links) : links_(std::move(links)) {}

  const GuardSettings& settings() const override { return links_->settings().guard; }

  Census census(const Names& off) override {
    using Activity = std::map<std::string, bool>;  // By UUID.
    std::vector<std::optional<Activity>> answers(links_->size());
    links_->for_each([&](std::size_t index, Link& link) {
      if (off.contains(link.host().id)) return;
      try {
        answers[index] = link.call(Access::kRead, [](virConnect* connection) {
          Activity activity;
          // Only an active domain has a number.
          for (const auto& domain : list_all(virConnectListAllDomains, connection, 0))
            activity[uuid_of(domain.get())] = virDomainGetID(domain.get()) != static_cast<unsigned>(-1);
          return activity;
        });
      } catch (const RemoteError&) {
        answers[index].reset();
      }
    });
    Census census;
    for (std::size_t index = 0; index < answers.size(); ++index) {
      const std::string& host = links_->settings().hosts[index].id;
      if (!answers[index]) census.silent.insert(host);
      for (const auto& [uuid, active] : answers[index].value_or(Activity{}))
        (active ? census.vms[uuid].active : census.vms[uuid].stopped).insert(host);
    }
    return census;
  }

  // Only a connection for writing is given the console's password, without which it would be open.
  KeptVm describe(const std::string& vm, const std::string& host) override {
    return links_->at(host).call(Access::kWrite,
                                 [vm, shared = links_->settings().shared_paths](virConnect* connection) {
                                   return describe_domain(connection, vm, shared);
                                 });
  }

  Checkpoint prepare_checkpoint(const KeptVm& vm, const std::string& host, const std::string& name) override {
    return links_->at(host).call(Access::kWrite, [vm, name](virConnect* connection) {
      const Owned<virDomain> domain = domain_at(connection, vm.identity);
      const std::string xml =
          taken(virDomainGetXMLDesc(domain.get(), VIR_DOMAIN_XML_MIGRATABLE | VIR_DOMAIN_XML_SECURE));
      if (const std::string obstacle = checkpoint_obstacle(read_domain(xml)); !obstacle.empty())
        throw CallError(Kind::kRefused, "the VM " + obstacle);
      const std::string own_name = std::string(kCheckpointPrefix) + name;
      return Checkpoint{.name = own_name, .description = checkpoint_xml(own_name, wall_clock(), xml)};
    });
  }

  void take_checkpoint(const KeptVm& vm, const std::string& host, const Checkpoint& checkpoint) override {
    call_patiently(host, [vm, checkpoint](virConnect* connection) {
      if (!is_running_at(connection, vm.identity)) throw CallError(Kind::kRefused, "the VM has stopped");
      const Owned<virDomainSnapshot> snapshot(checked(virDomainSnapshotCreateXML(
          domain_at(connection, vm.identity).get(), checkpoint.description.c_str(),
          VIR_DOMAIN_SNAPSHOT_CREATE_NO_METADATA | VIR_DOMAIN_SNAPSHOT_CREATE_ATOMIC)));
    });
  }

  void drop_checkpoint(const KeptVm& vm, const std::string& host, const Checkpoint& checkpoint) override {
    call_patiently(host, [vm, checkpoint](virConnect* connection) {
      const Owned<virDomain> domain = domain_at(connection, vm.identity);
      const Owned<virDomainSnapshot> snapshot = lend(domain.get(), checkpoint);
      if (virDomainSnapshotDelete(snapshot.get(), 0) == 0) return;
      const CallError failure = last_error();
      take_back_loans(domain.get());
      throw CallError(failure);
    });
  }

  void start(const KeptVm& vm, const std::string& host, const std::optional<Checkpoint>& from) override {
    call_patiently(host, [vm, from](virConnect* connection) { start_domain(connection, vm, from); });
  }

  void finish_start(const KeptVm& vm, const std::string& host) override {
    // Restoring a checkpoint also puts back the definition of that time.
    call_patiently(host, [vm](virConnect* connection) { take_back_loans(define(connection, vm).get()); });
  }

  void remove_copy(const KeptVm& vm, const std::string& host) override {
    links_->at(host).call(Access::kWrite, [vm](virConnect* connection) {
      if (is_running_at(connection, vm.identity))
        throw CallError(Kind::kRefused, "its copy of the VM is active");
      if (const Owned<virDomain> domain = find_domain(connection, vm.identity)) undefine(domain.get());
    });
  }

 private:
  void call_patiently(const std::string& host, std::function<void(virConnect*)> work) {
    links_->at(host).call(Access::kWrite, std::move(work), links_->settings().checkpoint_timeout_ms);
  }

  std::shared_ptr<Links> links_;
};

}  // namespace

std::shared_ptr<Recovery> make_recovery(std::shared_ptr<Links> links) {
  return std::make_shared<LibvirtRecovery>(std::move(links));
}

}  // namespace berth::libvirt
