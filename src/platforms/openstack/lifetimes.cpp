#include <algorithm>
#include <tuple>

#include "formats/values.h"
#include "io/clock.h"
#include "platforms/openstack/parts.h"
#include "platforms/openstack/server_list.h"
#include "platforms/openstack/services.h"

namespace berth::openstack {
namespace {

// Absent for a server that still exists, or that never ran.
std::optional<DeletedVm> read_deletion(const JsonValue& entry) {
  const Server server = read_server(entry);
  if (!server.deleted || !entry.find("OS-SRV-USG:launched_at")) return std::nullopt;
  const Millis ended = entry.find("OS-SRV-USG:terminated_at").value_or(member(entry, "updated")).time();
  return DeletedVm{.spec = {.name = server.id, .size = server.flavor.size, .display_name = server.name},
                   .tenant = server.project,
                   .host = server.host,
                   .created = server.created,
                   .deleted = std::max(ended, server.created)};
}

class DeletedServers final : public Lifetimes {
 public:
  explicit DeletedServers(std::shared_ptr<Session> session) : session_(std::move(session)) {}

  Deletions deletions(Millis since) override {
    const Millis now = wall_clock();
    const Millis from = std::clamp<Millis>(since, 0, now);
    Deletions found;
    expect_all_cells();
    read_linked_pages(*session_,
                      server_listing({{"deleted", "true"}, {"changes-since", iso_time_text(from)}}),
                      [&](const JsonValue& entry) {
                        auto vm = read_deletion(entry);
                        if (vm && vm->deleted >= from) found.vms.push_back(std::move(*vm));
                      });
    expect_all_cells();
    std::ranges::sort(found.vms, {}, [](const DeletedVm& vm) { return std::tie(vm.deleted, vm.spec.name); });

    // Nova does not say when it last archived deleted servers, so only the oldest that is left vouches
    // for the time after it.
    found.complete_from = found.vms.empty() ? now : found.vms.front().deleted;
    if (remembers_deletion_before(from)) found.complete_from = from;
    return found;
  }

 private:
  void expect_all_cells() { read_services(*session_, {{"binary", kComputeBinary}}); }

  // Those that never ran are no evidence: they are kept in a database of their own, archived apart.
  bool remembers_deletion_before(Millis time) {
    constexpr const char* kSample = "20";
    const Listing listing =
        server_listing({{"deleted", "true"}, {"changes-before", iso_time_text(time)}, {"limit", kSample}});
    bool remembers = false;
    session_->read({.path = listing.path + '?' + form_encoded(listing.query)}, [&](const JsonValue& root) {
      remembers = std::ranges::any_of(member(root, listing.key).items(), [&](const JsonValue& entry) {
        const auto vm = read_deletion(entry);
        return vm && vm->deleted <= time;
      });
    });
    return remembers;
  }

  std::shared_ptr<Session> session_;
};

}  // namespace

std::shared_ptr<Lifetimes> make_lifetimes(std::shared_ptr<Session> session) {
  return std::make_shared<DeletedServers>(std::move(session));
}

}  // namespace berth::openstack
