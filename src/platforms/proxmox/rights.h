// What the token may do. Proxmox silently leaves out of its lists whatever the token may not see.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "platforms/proxmox/api.h"

namespace berth::proxmox {

struct Privilege {
  const char* name;
  const char* tree;  // The paths that it governs.
  const char* purpose;
  bool needed_on_root = true;
};

inline constexpr std::array kAuditPrivileges{
    Privilege{"Sys.Audit", "/nodes", "nodes, quorum, HA and tasks"}, Privilege{"VM.Audit", "/vms", "guests"},
    Privilege{"Datastore.Audit", "/storage", "storage"}, Privilege{"SDN.Audit", "/sdn", "bridges"}};
inline constexpr Privilege kPoolAudit{"Pool.Audit", "/pool", "pools as tenants"};
inline constexpr Privilege kMigrate{"VM.Migrate", "/vms", "the migration precheck and `berth apply`", false};
inline constexpr Privilege kPowerManagement{"VM.PowerMgmt", "/vms", "stopping and starting guests", false};

class Rights {
 public:
  explicit Rights(Api& api);

  // The paths on or below which the privilege is missing.
  std::vector<std::string> gaps(const Privilege& privilege) const;
  bool holds(const Privilege& privilege, const std::string& guest) const;
  // Throws a denial unless every list will be whole.
  void require_audit() const;
  void require(const Privilege& privilege, const std::set<std::string>& guests) const;

 private:
  std::string token_id_;
  // By path and privilege: whether it also holds below that path.
  std::map<std::string, std::map<std::string, bool>> held_;
};

}  // namespace berth::proxmox
