#include "platforms/proxmox/rights.h"

#include <fmt/format.h>

#include "base/few_of.h"
#include "platforms/proxmox/fields.h"

namespace berth::proxmox {

Rights::Rights(Api& api) : token_id_(api.token_id()) {
  api.get("/access/permissions", {}, [&](const JsonValue& paths) {
    for (const JsonValue& path : paths.members()) {
      for (const JsonValue& privilege : path.members())
        held_[std::string(path.key())][std::string(privilege.key())] = flag_at(path, privilege.key());
    }
  });
  // That reply leaves out the paths on which the token has no right at all.
  api.get("/access/acl", {}, [&](const JsonValue& entries) {
    for (const JsonValue& entry : entries.items()) {
      if (text_at(entry, "roleid") == "NoAccess") held_.try_emplace(member(entry, "path").name());
    }
  });
  held_.try_emplace("/");
}

std::vector<std::string> Rights::gaps(const Privilege& privilege) const {
  const std::string tree = privilege.tree;
  std::vector<std::string> paths;
  for (const auto& [path, privileges] : held_) {
    if (path == "/" && !privilege.needed_on_root && held_.contains(tree)) continue;
    const bool is_top = path == "/" || path == tree;
    const bool bars_members = privileges.empty() && path.starts_with("/pool/") && tree == "/vms";
    if (!is_top && !path.starts_with(tree + '/') && !bars_members) continue;
    const auto found = privileges.find(privilege.name);
    if (found != privileges.end() && (found->second || !is_top)) continue;
    if (is_top) return {path};
    paths.push_back(path);
  }
  return paths;
}

bool Rights::holds(const Privilege& privilege, const std::string& guest) const {
  if (const auto own = held_.find("/vms/" + guest); own != held_.end())
    return own->second.contains(privilege.name);
  const auto& inherited = held_.at(held_.contains("/vms") ? "/vms" : "/");
  const auto found = inherited.find(privilege.name);
  return found != inherited.end() && found->second;
}

void Rights::require_audit() const {
  std::vector<std::string> missing;
  for (const Privilege& privilege : kAuditPrivileges) {
    if (const std::vector<std::string> paths = gaps(privilege); !paths.empty())
      missing.push_back(fmt::format("{} on {}", privilege.name, few_of(paths)));
  }
  if (missing.empty()) return;
  throw RemoteError(
      RemoteError::Kind::kDenied, kPlatform,
      fmt::format("{} lacks {}, so its lists may be partial. Give the role PVEAuditor on / to its "
                  "user, and to the token too if its privileges are separate",
                  token_id_, fmt::join(missing, "; ")));
}

void Rights::require(const Privilege& privilege, const std::set<std::string>& guests) const {
  std::vector<std::string> paths;
  for (const std::string& guest : guests) {
    if (!holds(privilege, guest)) paths.push_back("/vms/" + guest);
  }
  if (paths.empty()) return;
  throw RemoteError(
      RemoteError::Kind::kDenied, kPlatform,
      fmt::format("{} lacks {} on {}, so nothing was done; docs/proxmox.md makes a writing token", token_id_,
                  privilege.name, few_of(paths)));
}

}  // namespace berth::proxmox
