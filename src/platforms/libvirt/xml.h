// What Berth reads from libvirt's XML documents. Each reader throws a CallError for one that makes no sense.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/resources.h"

namespace berth::libvirt {

inline constexpr std::int64_t kKibPerMib = 1024;

using Names = std::set<std::string>;

struct Cpu {
  std::string mode;  // A guest's: "custom", "host-model", "host-passthrough" or "maximum".
  std::string vendor;
  std::string model;
  Names features;  // Beyond the model's own.
  Names disabled;

  bool operator==(const Cpu&) const = default;
};

struct Disk {
  std::string target;  // "vda"
  std::string format;
  std::vector<std::string> paths;  // Its image, then those that back it. None for a network disk.
  std::string pool;                // Where it is given as a pool's volume.
  bool read_only = false;
  bool shareable = false;
  bool left_out_of_snapshots = false;
};

struct Domain {
  std::string name;
  std::string uuid;
  Resources size;
  std::string machine;  // "kvm/x86_64/pc-q35-7.2"
  Cpu cpu;
  std::vector<Disk> disks;
  Names networks;  // As tags: "network:default", "bridge:br0", "interface:eno1".
  std::vector<std::string> labels;
  std::optional<std::int64_t> hugepage_kib;  // 0 for the host's usual size.
  std::set<std::int64_t> memory_cells;       // The host's cells that its memory is confined to.
  std::string nvram;                         // The file that holds its firmware's variables.
  bool has_emulated_tpm = false;
  std::string tie;  // What binds it to its host, apart from storage: "has a passed-through pci device".
  std::string device_tie;  // The same, without those that end when it stops.
};

struct Capabilities {
  std::string uuid;
  std::string arch;
  Cpu cpu;
  std::map<std::int64_t, Resources> cells;      // By number.
  std::map<std::int64_t, Mebibytes> hugepages;  // The pool of each page size, in KiB.
  Names machines;                               // As in Domain.
};

struct Pool {
  std::string name;
  std::string path;
  std::string source;  // What it is on the network, such as "nas:/vms". Empty for a local pool.
};

Domain read_domain(std::string_view xml);
Capabilities read_capabilities(std::string_view xml);
Pool read_pool(std::string_view xml);
Cpu read_cpu(std::string_view xml);
// The bridge that a virtual network makes or uses, if any.
std::string read_network_bridge(std::string_view xml);

// A host's CPU of just this model.
std::string cpu_xml(const std::string& arch, const std::string& model);
// An internal snapshot of a running domain.
std::string checkpoint_xml(const std::string& name, Millis time, std::string_view domain_xml);

}  // namespace berth::libvirt
