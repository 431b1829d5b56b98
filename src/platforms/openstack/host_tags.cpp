#include "platforms/openstack/host_tags.h"

namespace berth::openstack {
namespace {

// For the projects that no aggregate names.
constexpr const char* kOtherProjects = "project:other";

std::string spec_tag(const std::string& key, const std::string& requirement) {
  return "spec:" + key + '=' + requirement;
}

}  // namespace

HostTags::HostTags(const std::vector<HostFacts>& hosts) {
  for (const HostFacts& host : hosts) {
    zones_.insert(host.zone);
    hypervisor_types_.insert(host.hypervisor_type);
    for (const auto& [key, values] : host.aggregates.metadata) metadata_keys_.insert(key);
    projects_with_hosts_.merge(host.aggregates.projects());
  }
}

std::vector<std::string> HostTags::require(const Server& server, const HostFacts& its_host) {
  std::set<std::string> tags;
  const auto require_spec = [&](const std::string& key, const std::string& requirement) {
    specs_.emplace(key, requirement);
    tags.insert(spec_tag(key, requirement));
  };
  const Flavor& flavor = server.flavor;
  // Where Nova does not say whether it is pinned, it may be.
  const std::string zone = server.pinned_zone.value_or(its_host.zone);
  if (zones_.size() > 1 && !zone.empty()) tags.insert("zone:" + zone);
  if (hypervisor_types_.size() > 1) tags.insert("hypervisor:" + its_host.hypervisor_type);
  if (!projects_with_hosts_.empty())
    tags.insert(projects_with_hosts_.contains(server.project) ? "project:" + server.project : kOtherProjects);
  for (const std::string& trait : flavor.required_traits) tags.insert("trait:" + trait);
  for (const std::string& trait : flavor.forbidden_traits) {
    forbidden_traits_.insert(trait);
    tags.insert("no-trait:" + trait);
  }
  for (const auto& [key, requirement] : flavor.aggregate_specs) require_spec(key, requirement);
  for (const auto& [key, requirement] : flavor.unscoped_specs) {
    if (metadata_keys_.contains(key)) require_spec(key, requirement);
  }
  return {tags.begin(), tags.end()};
}

std::vector<std::string> HostTags::offered_by(const HostFacts& host) const {
  std::set<std::string> tags{"zone:" + host.zone, "hypervisor:" + host.hypervisor_type};
  for (const std::string& name : host.aggregates.names) tags.insert("aggregate:" + name);
  for (const std::string& trait : host.traits) tags.insert("trait:" + trait);
  for (const std::string& trait : forbidden_traits_) {
    if (!host.traits.contains(trait)) tags.insert("no-trait:" + trait);
  }
  for (const auto& [key, requirement] : specs_) {
    if (host.aggregates.meets(key, requirement)) tags.insert(spec_tag(key, requirement));
  }
  const std::set<std::string> kept_for = host.aggregates.projects();
  for (const std::string& id : kept_for.empty() ? projects_with_hosts_ : kept_for)
    tags.insert("project:" + id);
  if (kept_for.empty() && !projects_with_hosts_.empty()) tags.insert(kOtherProjects);
  return {tags.begin(), tags.end()};
}

}  // namespace berth::openstack
