#include "platforms/proxmox/guest_needs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "base/few_of.h"
#include "formats/numbers.h"
#include "platforms/proxmox/fields.h"

namespace berth::proxmox {
namespace {

bool is_any(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// From "32G". An unused disk has no size on record, and is left to Proxmox's own check.
Mebibytes disk_size(std::string_view text) {
  constexpr std::string_view kUnits = "KMGT";
  constexpr double kStep = 1024;
  const std::size_t unit = text.empty() ? std::string_view::npos : kUnits.find(text.back());
  const bool in_bytes = unit == std::string_view::npos;
  const double amount = plain_number(in_bytes ? text : text.substr(0, text.size() - 1)).value_or(0);
  const double mebibytes = amount * std::pow(kStep, in_bytes ? -2 : static_cast<double>(unit) - 1);
  return std::llround(std::clamp(mebibytes, 0.0, limits::kGibibytes * kGib));
}

bool is_cloud_init(std::string_view volume) { return mentions(volume, "-cloudinit"); }

std::string local_disk_obstacle(const std::string& volume) {
  return fmt::format("has the local disk {}, and copy_local_disks is off", volume);
}

class ConfigReader {
 public:
  ConfigReader(const Guest& guest, const Surroundings& around) : guest_(guest), around_(around) {}

  GuestNeeds read(const JsonValue& config) {
    member(config, "digest");  // An empty reply must not pass for a guest that needs nothing.
    has_snapshots_ = config.find("parent").has_value();
    if (guest_.is_container && runs() && !around_.consent.restart_containers)
      hinder("is a container, which restarts to move, and restart_containers is off");
    std::vector<JsonValue> settings = config.members();
    std::ranges::sort(settings, {}, &JsonValue::key);  // Perl's order changes with every reply.
    for (const JsonValue& setting : settings) {
      const std::string_view kind = setting.key().substr(0, setting.key().find_last_not_of("0123456789") + 1);
      read_setting(kind, setting);
    }
    if (around_.replicated && !guest_.is_container && runs()) needs_.tags.insert(replica_tag(guest_.id));
    return needs_;
  }

 private:
  bool runs() const { return guest_.active() && !around_.consent.stop_first; }

  void hinder(const std::string& obstacle) {
    if (needs_.obstacle.empty()) needs_.obstacle = obstacle;
  }

  void read_setting(std::string_view kind, const JsonValue& setting) {
    if (is_any(kind, {"ide", "sata", "scsi", "virtio", "efidisk", "tpmstate", "unused", "vmstate", "rootfs",
                      "mp"})) {
      read_volume(properties(setting.text(), guest_.is_container ? "volume" : "file"));
    } else if (kind == "net") {
      const std::string bridge = properties(setting.text(), "model")["bridge"];
      if (!bridge.empty()) needs_.tags.insert(bridge_tag(bridge));
    } else if (kind == "cpu") {
      if (runs() && is_any(properties(setting.text(), "cputype")["cputype"], {"host", "max"}))
        needs_.tags.insert(cpu_tag(around_.cpu_model));
    } else if (is_any(kind, {"hostpci", "usb", "serial", "parallel", "dev", "virtiofs", "ivshmem"})) {
      read_device(setting);
    } else if (is_any(kind, {"amd-sev", "intel-tdx"})) {
      if (runs()) hinder("has encrypted memory");
    } else if (kind == "vga") {
      if (runs() && mentions(setting.text(), "clipboard=vnc")) hinder("uses the VNC clipboard");
    } else if (kind == "lxc") {
      read_raw_lines(setting);
    }
  }

  void read_device(const JsonValue& setting) {
    auto device = properties(setting.text(), "host");
    if (is_any(device["host"], {"spice", "socket"})) return;
    if (device.contains("mapping") && around_.consent.stop_first) return;
    if (device.contains("mapping") || setting.key().starts_with("virtiofs")) {
      hinder(fmt::format("uses a mapped resource as {}", setting.key()));
    } else {
      hinder(fmt::format("has the node's device {} passed through", setting.key()));
    }
  }

  void read_raw_lines(const JsonValue& lines) {
    for (const JsonValue& line : lines.items()) {
      const std::vector<JsonValue> parts = line.items();
      if (!parts.empty() && is_any(parts.front().text(), {"lxc.mount.entry", "lxc.cgroup2.devices.allow"}))
        hinder(fmt::format("uses the node's files or devices by {}", parts.front().text()));
    }
  }

  void read_volume(std::map<std::string, std::string> drive) {
    const std::string volume = drive.contains("file") ? drive["file"] : drive["volume"];
    const bool marked_shared = is_yes(drive["shared"]);
    if (volume == "none") return;
    if (volume == "cdrom" || volume.starts_with('/')) {
      if (!marked_shared) hinder(fmt::format("uses the node's own {}", volume));
      return;
    }
    const std::string name = volume.substr(0, volume.find(':'));
    const auto storage = around_.node.storage.find(name);
    if (storage == around_.node.storage.end()) {
      hinder(fmt::format("uses the storage {}, which its node does not list", name));
      return;
    }
    needs_.tags.insert(storage_tag(name, storage->second));
    if (storage->second.shared || is_cloud_init(volume)) return;  // Proxmox takes that small image along.

    if (drive["media"] == "cdrom") hinder(fmt::format("has the local image {} in its CD drive", volume));
    if (!around_.consent.copy_local_disks) hinder(local_disk_obstacle(volume));
    if (mentions(volume, "base") && (mentions(volume, "/vm-") || mentions(volume, "/subvol-")))
      hinder(fmt::format("is a linked clone on the local storage {}", name));
    if (around_.replicated) return;
    if (has_snapshots_ && runs() && !guest_.is_container) hinder("has snapshots of a local disk");
    needs_.copied_storage[name] += disk_size(drive["size"]);
  }

  const Guest& guest_;
  const Surroundings& around_;
  bool has_snapshots_ = false;
  GuestNeeds needs_;
};

// From {"unavailable_storages": ["nfs"]} and the like, of which each release adds more.
std::string describe_bars(const JsonValue& bars) {
  std::vector<std::string> parts;
  for (const JsonValue& bar : bars.members()) {
    if (bar.kind() != JsonKind::kArray) continue;
    for (const JsonValue& item : bar.items()) {
      parts.push_back(fmt::format("{} {}", fmt::join(split(bar.key(), "-_"), " "),
                                  item.kind() == JsonKind::kObject ? text_at(item, "sid") : item.label()));
    }
  }
  return few_of(parts);
}

Precheck read_verdict(const JsonValue& reply, const Consent& consent) {
  member(reply, "running");
  Precheck verdict;
  // These include the disks that only a snapshot or a pending change refers to.
  for (const JsonValue& disk : items_at(reply, {"local_disks"})) {
    const std::string volume = member(disk, "volid").name();
    if (!consent.copy_local_disks && !is_cloud_init(volume)) verdict.obstacle = local_disk_obstacle(volume);
  }
  for (const JsonValue& resource : items_at(reply, {"local_resources"})) {
    if (!consent.stop_first ||
        std::ranges::count(items_at(reply, {"mapped-resources"}), resource.name(), &JsonValue::name) == 0)
      verdict.obstacle = "uses the local resource " + resource.name();
  }
  for (const std::string_view key : {"not_allowed_nodes", "not-allowed-nodes"}) {
    const auto nodes = reply.find(key);
    if (!nodes) continue;
    for (const JsonValue& node : nodes->members()) {
      // An allowed node is listed too, with nothing against it.
      if (!node.members().empty()) verdict.barred[std::string(node.key())] = describe_bars(node);
    }
  }
  return verdict;
}

}  // namespace

GuestNeeds read_needs(Api& api, const Guest& guest, const Surroundings& around) {
  return api.get(guest.path() + "/config", {{"current", "1"}},
                 [&](const JsonValue& config) { return ConfigReader(guest, around).read(config); });
}

std::optional<Precheck> read_precheck(Api& api, const Guest& guest, const Consent& consent) {
  try {
    return api.get(guest.path() + "/migrate", {},
                   [&](const JsonValue& reply) { return read_verdict(reply, consent); });
  } catch (const Rejection& rejection) {
    if (rejection.is_unknown_call()) return std::nullopt;  // For containers, before Proxmox VE 9.
    throw;
  }
}

}  // namespace berth::proxmox
