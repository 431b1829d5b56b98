#include "platforms/libvirt/storage.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace berth::libvirt {
namespace {

bool is_within(const std::string& path, const std::string& folder) {
  return !folder.empty() && std::filesystem::path(path).lexically_normal().string().starts_with(folder + "/");
}

// A definition names either a path or a pool, and that name has to mean the same on the target.
std::string path_tag(const Pool& pool) { return fmt::format("storage:{}={}", pool.path, pool.source); }

std::string volume_tag(const Pool& pool, const HostStorage& host) {
  if (!pool.source.empty()) return fmt::format("pool:{}={}", pool.name, pool.source);
  const bool shared = !host.tag_for_path(pool.path + "/volume").empty();
  return shared ? fmt::format("pool:{}={}", pool.name, pool.path) : "";
}

// Every iSCSI pool is under /dev/disk/by-path, where the device's name holds its target's.
bool holds(const Pool& pool, const std::string& path) {
  if (pool.source.empty() || !is_within(path, pool.path)) return false;
  const std::string target = pool.source.substr(pool.source.find(':') + 1);
  return !pool.path.starts_with("/dev") || path.find("-iscsi-" + target + "-lun-") != std::string::npos;
}

}  // namespace

Names HostStorage::tags() const {
  Names tags;
  for (const std::string& path : shared_paths) tags.insert("storage:" + path);
  for (const Pool& pool : pools) {
    if (!pool.source.empty() && !pool.path.empty()) tags.insert(path_tag(pool));
    tags.insert(volume_tag(pool, *this));
  }
  tags.erase("");
  return tags;
}

std::string HostStorage::tag_for_path(const std::string& path) const {
  const Pool* deepest = nullptr;
  for (const Pool& pool : pools) {
    if (holds(pool, path) && (deepest == nullptr || pool.path.size() > deepest->path.size())) deepest = &pool;
  }
  if (deepest != nullptr) return path_tag(*deepest);
  for (const std::string& folder : shared_paths) {
    if (is_within(path, folder)) return "storage:" + folder;
  }
  return {};
}

StorageNeed storage_need(const Domain& domain, const HostStorage& host, bool live) {
  StorageNeed need;
  const auto require = [&need](const std::string& tag, const std::string& obstacle) {
    if (!tag.empty()) need.tags.insert(tag);
    if (tag.empty() && need.obstacle.empty()) need.obstacle = obstacle;
  };
  for (const Disk& disk : domain.disks) {
    if (!disk.pool.empty()) {
      const auto pool = std::ranges::find(host.pools, disk.pool, &Pool::name);
      require(pool == host.pools.end() ? "" : volume_tag(*pool, host),
              fmt::format("has a local disk ({}, in the pool {})", disk.target, disk.pool));
    }
    for (const std::string& path : disk.paths)
      require(host.tag_for_path(path), fmt::format("has a local disk ({}, {})", disk.target, path));
  }
  if (live) return need;
  if (!domain.nvram.empty())
    require(host.tag_for_path(domain.nvram), "keeps its firmware's variables in a local file");
  if (domain.has_emulated_tpm) require("", "keeps its TPM's state on its host");
  return need;
}

}  // namespace berth::libvirt
