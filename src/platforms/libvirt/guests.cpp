// A cold move defines the domain on the target before it undefines it on the source, so at every moment
// some host has it. Until the source's is gone, that is the true definition, and the move begins anew.
#include <fmt/core.h>

#include <algorithm>

#include "platforms/libvirt/adapter.h"
#include "platforms/libvirt/storage.h"
#include "platforms/libvirt/xml_parts.h"

namespace berth::libvirt {
namespace {

using Kind = RemoteError::Kind;

// Metadata under this name says that autostart is owed. With it on at both hosts, both might run the VM.
constexpr const char* kAutostartOwed = "urn:berth:autostart";

// What the target is told of a domain.
struct Luggage {
  std::string uuid;
  std::string name;
  std::string definition;
  std::string source;  // The identity of its host.
  Names storage;       // As tags.
  Names secrets;       // By UUID.
  bool autostart = false;
};

[[noreturn]] void refuse(virDomain* domain, const std::string& cause) {
  throw CallError(Kind::kRefused, fmt::format("{} {}", checked(virDomainGetName(domain)), cause));
}

std::string identity_of(virConnect* connection) {
  return read_capabilities(taken(virConnectGetCapabilities(connection))).uuid +
         taken(virConnectGetHostname(connection));
}

// False if it is down already, or on its way.
bool needs_shutdown(virDomain* domain) {
  const auto [state, reason] = state_of(domain);
  if (state == VIR_DOMAIN_SHUTOFF || state == VIR_DOMAIN_SHUTDOWN) return false;
  if (!is_persistent(domain)) refuse(domain, "is transient, and would be gone once stopped");
  const Phase phase = phase_of(state, reason);
  if (is_in_transit(phase) || transfer_of(domain)) refuse(domain, "is migrating");
  if (phase == Phase::kPaused) refuse(domain, "is paused, so it cannot shut down");
  pugi::xml_document document;
  const pugi::xml_node root = load_root(document, taken(virDomainGetXMLDesc(domain, 0)), "domain");
  if (std::string_view(root.child_value("on_poweroff")).ends_with("restart"))
    refuse(domain, "is set to restart when it powers off");
  return true;
}

// One whose guest has powered off is active until its QEMU is gone, and can be started only then.
bool stays_running(virDomain* domain) {
  if (state_of(domain).state != VIR_DOMAIN_SHUTDOWN) return is_running(domain);
  throw CallError(Kind::kRefused, fmt::format("{} is still shutting down", checked(virDomainGetName(domain))),
                  /*may_be_an_exit=*/true);
}

bool is_owed_autostart(virDomain* domain) {
  char* mark =
      virDomainGetMetadata(domain, VIR_DOMAIN_METADATA_ELEMENT, kAutostartOwed, VIR_DOMAIN_AFFECT_CONFIG);
  if (mark == nullptr && virGetLastErrorCode() == VIR_ERR_NO_DOMAIN_METADATA) return false;
  return !taken(mark).empty();
}

void boot(virDomain* domain) {
  if (is_owed_autostart(domain))
    refuse(domain, "has an unfinished cold move, so its source may start it too");
  if (virDomainCreate(domain) == 0) return;
  const CallError failure = last_error();
  if (failure.kind() == Kind::kUnreachable || failure.kind() == Kind::kDenied) throw CallError(failure);
  // Autostart may have been quicker.
  if (!is_running(domain)) refuse(domain, fmt::format("does not start: {}", failure.what()));
}

// What undefining would discard.
void check_nothing_is_attached(virDomain* domain) {
  if (checked(virDomainSnapshotNum(domain, 0)) > 0) refuse(domain, "has snapshots, which would stay behind");
  if (checked(virDomainHasManagedSaveImage(domain, 0)) == 1)
    refuse(domain, "has its memory saved on its host");
  if (virDomainListAllCheckpoints(domain, nullptr, 0) > 0)
    refuse(domain, "has checkpoints for backups, which would stay behind");
}

void check_can_be_undefined(virDomain* domain) {
  if (is_running(domain)) refuse(domain, "is not stopped");
  check_nothing_is_attached(domain);
}

// The state that a stopped domain keeps on its host without naming it as a disk or a file of variables.
std::string unlisted_state(const pugi::xml_node& root) {
  // Where libvirt chooses the firmware, it may name the file only while the domain runs.
  if (root.select_node("os[@firmware='efi' or loader/@type='pflash']"
                       "[not(loader/@stateless='yes' or nvram/source or normalize-space(nvram))]"))
    return "keeps its firmware's variables in a local file";
  if (root.select_node("os/nvram/source/@dev")) return "keeps its firmware's variables on a local device";
  if (root.select_node("devices/memory/source/path")) return "has persistent memory on its host";
  return {};
}

Luggage pack(virConnect* connection, virDomain* domain, const std::vector<std::string>& shared) {
  check_nothing_is_attached(domain);
  Luggage luggage{.definition = definition_of(domain), .source = identity_of(connection)};
  const Domain defined = read_domain(luggage.definition);
  const std::vector<Pool> pools = read_pools(connection);
  const StorageNeed storage = storage_need(defined, {pools, shared}, /*live=*/false);
  pugi::xml_document document;
  const pugi::xml_node root = load_root(document, luggage.definition, "domain");
  // On the target, the address of a device might be that of the host's own disk or network card.
  for (const std::string& obstacle : {defined.device_tie, storage.obstacle, unlisted_state(root)}) {
    if (!obstacle.empty()) refuse(domain, obstacle);
  }
  for (const pugi::xpath_node& secret : root.select_nodes("devices//secret/@uuid"))
    luggage.secrets.insert(secret.attribute().value());
  luggage.uuid = defined.uuid;
  luggage.name = defined.name;
  luggage.storage = storage.tags;
  luggage.autostart = starts_with_host(domain);
  return luggage;
}

void check_target(virConnect* connection, const Luggage& luggage, const std::vector<std::string>& shared) {
  const auto lacks = [&luggage](const std::string& need) {
    return CallError(Kind::kRefused, fmt::format("lacks {}, which {} needs", need, luggage.name));
  };
  // Undefining it on the source would then remove the only definition.
  if (identity_of(connection) == luggage.source)
    throw CallError(Kind::kRefused, fmt::format("is the host that {} is on", luggage.name));
  const std::vector<Pool> pools = read_pools(connection);
  const Names offered = HostStorage{pools, shared}.tags();
  for (const std::string& tag : luggage.storage) {
    if (!offered.contains(tag)) throw lacks(tag);
  }
  for (const std::string& uuid : luggage.secrets) {
    virSecret* secret = virSecretLookupByUUIDString(connection, uuid.c_str());
    if (secret == nullptr) throw lacks("the secret " + uuid);
    virSecretFree(secret);
  }
  if (const Owned<virDomain> copy = find_domain(connection, luggage.uuid)) check_can_be_undefined(copy.get());
  const Owned<virDomain> namesake = find_domain(connection, luggage.name);
  if (namesake && uuid_of(namesake.get()) != luggage.uuid)
    throw CallError(Kind::kRefused, "has another domain named " + luggage.name);
}

void unpack(virConnect* connection, const Luggage& luggage) {
  const Owned<virDomain> domain(virDomainDefineXML(connection, luggage.definition.c_str()));
  if (!domain) {
    const CallError failure = last_error();
    throw CallError(failure.kind() == Kind::kBroken ? Kind::kRefused : failure.kind(), failure.what());
  }
  checked(virDomainSetAutostart(domain.get(), 0));
  if (luggage.autostart) {
    checked(virDomainSetMetadata(domain.get(), VIR_DOMAIN_METADATA_ELEMENT, "<owed/>", "autostart",
                                 kAutostartOwed, VIR_DOMAIN_AFFECT_CONFIG));
  }
}

void depart(virDomain* domain) {
  check_can_be_undefined(domain);
  undefine(domain);
}

void settle_in(virDomain* domain) {
  if (is_running(domain)) throw CallError(Kind::kBroken, "runs the VM, which was to stay stopped");
  if (!is_owed_autostart(domain)) return;
  checked(virDomainSetAutostart(domain, 1));
  checked(virDomainSetMetadata(domain, VIR_DOMAIN_METADATA_ELEMENT, nullptr, nullptr, kAutostartOwed,
                               VIR_DOMAIN_AFFECT_CONFIG));
}

class LibvirtGuests final : public Guests {
 public:
  explicit LibvirtGuests(std::shared_ptr<Links> links) : links_(std::move(links)) {}

  void check(const std::string& vm, const std::string& from, const std::string& to) override {
    const std::vector<std::string>& shared = links_->settings().shared_paths;
    const auto luggage =
        links_->at(from).call(Access::kWrite, [vm, shared, moves = !to.empty()](virConnect* connection) {
          return outlasting_an_exit([&] {
            const Owned<virDomain> domain = domain_at(connection, vm);
            needs_shutdown(domain.get());
            return moves ? std::optional(pack(connection, domain.get(), shared)) : std::nullopt;
          });
        });
    if (luggage) ask_target(to, *luggage);
  }

  void stop(const std::string& vm, const std::string& host) override {
    links_->at(host).call(Access::kWrite, [vm](virConnect* connection) {
      outlasting_an_exit([&] {
        const Owned<virDomain> domain = domain_at(connection, vm);
        if (needs_shutdown(domain.get())) checked(virDomainShutdown(domain.get()));
      });
    });
  }

  void start(const std::string& vm, const std::string& host) override {
    Link& link = links_->at(host);
    const auto [uuid, running] = link.call(Access::kRead, [vm](virConnect* connection) {
      return outlasting_an_exit([&] {
        const Owned<virDomain> domain = domain_at(connection, vm);
        return std::pair(uuid_of(domain.get()), stays_running(domain.get()));
      });
    });
    if (running) return;
    if (const std::string other = other_host_running(uuid, host); !other.empty())
      throw link.error(Kind::kRefused, fmt::format("{} is already active on {}", vm, other));
    link.call(
        Access::kWrite, [id = uuid](virConnect* connection) { boot(domain_at(connection, id).get()); },
        links_->settings().checkpoint_timeout_ms);
  }

  bool move_stopped(const std::string& vm, const std::string& from, const std::string& to) override {
    Link& source = links_->at(from);
    Link& target = links_->at(to);
    const std::vector<std::string>& shared = links_->settings().shared_paths;
    const auto luggage = source.call(Access::kWrite, [vm, shared](virConnect* connection) {
      const Owned<virDomain> domain = find_domain(connection, vm);
      if (domain && is_running(domain.get())) refuse(domain.get(), "is not stopped");
      return domain ? std::optional(pack(connection, domain.get(), shared)) : std::nullopt;
    });
    if (luggage) {
      ask_target(to, *luggage);
      target.call(Access::kWrite,
                  [luggage = *luggage](virConnect* connection) { unpack(connection, luggage); });
    }
    const std::string id = luggage ? luggage->uuid : vm;
    try {
      if (luggage)
        source.call(Access::kWrite,
                    [id](virConnect* connection) { depart(domain_at(connection, id).get()); });
      target.call(Access::kWrite,
                  [id](virConnect* connection) { settle_in(domain_at(connection, id).get()); });
    } catch (const RemoteError& error) {
      // A refusal would tell the caller that the VM is on its source, and nowhere else.
      if (!error.did_nothing()) throw;
      throw RemoteError(Kind::kBroken, fmt::format("the move to {} is unfinished", to), error.what());
    }
    return true;
  }

 private:
  // Silence is a refusal too: the source still has the domain, which must not stay down to wait.
  void ask_target(const std::string& to, const Luggage& luggage) {
    try {
      links_->at(to).call(Access::kWrite,
                          [luggage, shared = links_->settings().shared_paths](virConnect* connection) {
                            check_target(connection, luggage, shared);
                          });
    } catch (const RemoteError& error) {
      if (error.did_nothing()) throw;
      throw RemoteError(Kind::kRefused, fmt::format("{} cannot move to {}", luggage.name, to), error.what());
    }
  }

  // Hosts that are being upgraded do not answer, and must not keep every VM from starting.
  std::string other_host_running(const std::string& uuid, const std::string& host) {
    std::vector<std::string> found(links_->size());
    links_->for_each([&](std::size_t index, Link& link) {
      if (link.host().id == host) return;
      try {
        const bool runs = link.call(
            Access::kRead, [uuid](virConnect* connection) { return is_running_at(connection, uuid); });
        if (runs) found[index] = link.host().id;
      } catch (const RemoteError&) {
        found[index].clear();
      }
    });
    return std::ranges::max(found);
  }

  std::shared_ptr<Links> links_;
};

}  // namespace

std::shared_ptr<Guests> make_guests(std::shared_ptr<Links> links) {
  return std::make_shared<LibvirtGuests>(std::move(links));
}

}  // namespace berth::libvirt
