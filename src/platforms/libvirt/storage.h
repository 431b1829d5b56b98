// Which storage a host shares with others, as tags, and which of it a domain needs.
#pragma once

#include <span>
#include <string>

#include "platforms/libvirt/xml.h"

namespace berth::libvirt {

struct HostStorage {
  std::span<const Pool> pools;
  std::span<const std::string> shared_paths;

  Names tags() const;
  // Empty for a local file.
  std::string tag_for_path(const std::string& path) const;
};

struct StorageNeed {
  Names tags;
  std::string obstacle;
};

// A live migration carries the firmware's variables and the TPM along. Nothing else does.
StorageNeed storage_need(const Domain& domain, const HostStorage& host, bool live);

}  // namespace berth::libvirt
