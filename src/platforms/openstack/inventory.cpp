#include <algorithm>

#include "io/clock.h"
#include "platforms/openstack/cloud_state.h"
#include "platforms/openstack/parts.h"

namespace berth::openstack {
namespace {

// For how long quick looks rely on what rarely changes. Nova's scheduler checks each move anyway.
constexpr Millis kKeepFor = 10 * kMinute;

class CloudInventory final : public Inventory {
 public:
  explicit CloudInventory(std::shared_ptr<Session> session) : session_(std::move(session)) {}

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override {
    const Millis began = wall_clock();
    // After a failure, nothing that was kept is trusted.
    const Millis kept_until = std::exchange(kept_until_, 0);
    const bool from_scratch = look == Look::kThorough || began >= kept_until;
    if (from_scratch) {
      read_everything();
    } else {
      read_changes();
    }
    cloud_.memberships = read_memberships(*session_);
    Snapshot result = snapshot_of(cloud_, session_->endpoint("compute"), warnings);
    result.created = began;
    if (groups_may_be_hidden()) {
      warnings.emplace_back(
          "Without the admin role, Nova may hide the server groups of other projects; it will refuse moves "
          "that break them");
    }
    kept_until_ = from_scratch ? wall_clock() + kKeepFor : kept_until;
    return result;
  }

  std::vector<Diagnosis> diagnose() override { return diagnose_cloud(*session_); }

 private:
  std::vector<Service> read_computes() { return read_services(*session_, {{"binary", kComputeBinary}}); }

  // The services are read on both sides of the paged lists, since only they reveal a cell that is down.
  void read_everything() {
    read_computes();
    cloud_.servers.read_all(*session_);
    cloud_.groups = read_server_groups(*session_);
    read_capacity();
    cloud_.computes = read_computes();
  }

  void read_changes() {
    if (cloud_.servers.read_changes(*session_)) cloud_.groups = read_server_groups(*session_);
    std::vector<Service> computes = read_computes();
    if (!std::ranges::equal(computes, cloud_.computes, {}, &Service::id, &Service::id) ||
        !std::ranges::includes(traits_asked_, traits_in_use())) {
      read_capacity();
    }
    cloud_.computes = std::move(computes);
  }

  void read_capacity() {
    cloud_.hypervisors = read_hypervisors(*session_);
    std::set<std::string> ids;
    for (const auto& [host, nodes] : cloud_.hypervisors) {
      if (is_vm_host(nodes)) ids.insert(nodes.front().id);
    }
    traits_asked_ = traits_in_use();
    cloud_.offers = placement_.read_offers(*session_, ids, traits_asked_);
  }

  std::set<std::string> traits_in_use() const {
    std::set<std::string> traits;
    for (const auto& [id, server] : cloud_.servers.by_id()) {
      traits.insert(server.flavor.required_traits.begin(), server.flavor.required_traits.end());
      traits.insert(server.flavor.forbidden_traits.begin(), server.flavor.forbidden_traits.end());
    }
    return traits;
  }

  bool groups_may_be_hidden() {
    const Login login = session_->login();
    return !login.is_admin() && std::ranges::all_of(cloud_.groups, [&](const ServerGroup& group) {
      return group.project == login.project_id;
    });
  }

  std::shared_ptr<Session> session_;
  CloudState cloud_;
  Placement placement_;
  std::set<std::string> traits_asked_;
  Millis kept_until_ = 0;
};

}  // namespace

std::shared_ptr<Inventory> make_inventory(std::shared_ptr<Session> session) {
  return std::make_shared<CloudInventory>(std::move(session));
}

}  // namespace berth::openstack
