#include <fmt/core.h>

#include <sstream>

#include "platforms/libvirt/xml_parts.h"
#include "platforms/words.h"

namespace berth::libvirt {
namespace {

constexpr std::string_view kMetadataNamespace = "urn:berth";

std::string_view attribute(const pugi::xml_node& node, const char* name) {
  return node.attribute(name).value();
}

Disk disk_at(const pugi::xml_node& node) {
  Disk disk{.target = node.child("target").attribute("dev").value(),
            .format = node.child("driver").attribute("type").as_string("raw"),
            .pool = node.child("source").attribute("pool").value(),
            .read_only = !node.child("readonly").empty(),
            .shareable = !node.child("shareable").empty(),
            .left_out_of_snapshots = attribute(node, "snapshot") == "no"};
  for (pugi::xml_node layer = node; !layer.empty(); layer = layer.child("backingStore")) {
    for (const char* key : {"file", "dev", "dir"}) {
      if (const auto path = attribute(layer.child("source"), key); !path.empty())
        disk.paths.emplace_back(path);
    }
  }
  return disk;
}

Names networks_at(const pugi::xml_node& devices) {
  Names networks;
  for (const pugi::xml_node interface : devices.children("interface")) {
    // A running domain also names the bridge behind its network, which may differ on another host.
    const pugi::xml_node source = interface.child("source");
    if (const auto network = attribute(source, "network"); !network.empty()) {
      networks.insert(fmt::format("network:{}", network));
    } else if (const auto bridge = attribute(source, "bridge"); !bridge.empty()) {
      networks.insert(fmt::format("bridge:{}", bridge));
    } else if (attribute(interface, "type") == "direct") {
      networks.insert(fmt::format("interface:{}", attribute(source, "dev")));
    }
  }
  return networks;
}

std::string device_tie(const pugi::xml_node& device) {
  const std::string_view name = device.name();
  const std::string_view type = attribute(device, "type");
  // QEMU unplugs the fast half of a failover pair by itself.
  if (attribute(device.child("teaming"), "type") == "transient") return {};
  if (name == "hostdev") return fmt::format("has a passed-through {} device", type);
  if (name == "interface" && (type == "hostdev" || type == "vdpa"))
    return "has a passed-through network card";
  if (name == "disk" && (type == "nvme" || type == "vhostuser"))
    return fmt::format("has a local {} disk", type);
  if (name == "disk" && !device.child("transient").empty()) return "has a transient disk";
  if (name == "filesystem") return "shares a folder with its host";
  if (name == "shmem" && attribute(device, "role") != "master") return "shares memory with its host";
  if (name == "tpm" && attribute(device.child("backend"), "type") == "passthrough")
    return "uses its host's TPM";
  if (name == "input" && (type == "passthrough" || type == "evdev"))
    return "has a passed-through input device";
  if ((name == "serial" || name == "parallel") && type == "dev") return "uses one of its host's ports";
  return {};
}

std::string first_device_tie(const pugi::xml_node& devices) {
  for (const pugi::xml_node device : devices.children()) {
    if (std::string tie = device_tie(device); !tie.empty()) return tie;
  }
  return {};
}

std::string running_tie(const pugi::xml_node& root, const Cpu& cpu) {
  if (!root.child("launchSecurity").empty()) return "has encrypted memory";
  // libvirt would pin it to the same numbers on the target, whoever has them there.
  if (!root.child("cputune").child("vcpupin").empty()) return "is pinned to its host's cpus";
  const pugi::xml_node tsc = root.child("clock").find_child_by_attribute("timer", "name", "tsc");
  if (cpu.features.contains("invtsc") && tsc.attribute("frequency").empty())
    return "has the CPU feature invtsc without a fixed frequency";
  return {};
}

// "0-3,^2,6"
std::set<std::int64_t> numbers_in(const std::string& list) {
  constexpr std::int64_t kHighestCell = 1023;
  std::set<std::int64_t> numbers;
  for (const std::string& item : split(list, ",")) {
    if (item.starts_with('^')) {
      numbers.erase(whole_number(item.substr(1), "a NUMA cell", kHighestCell));
      continue;
    }
    const std::size_t dash = item.find('-');
    const std::int64_t last = whole_number(item.substr(dash + 1), "a NUMA cell", kHighestCell);
    for (auto cell = whole_number(item.substr(0, dash), "a NUMA cell", last); cell <= last; ++cell)
      numbers.insert(cell);
  }
  return numbers;
}

std::set<std::int64_t> memory_cells_at(const pugi::xml_node& tuning) {
  std::set<std::int64_t> cells;
  for (const pugi::xml_node binding : tuning.children()) {
    const std::string_view mode = binding.attribute("mode").as_string("strict");
    if (mode == "strict" || mode == "restrictive")
      cells.merge(numbers_in(binding.attribute("nodeset").value()));
  }
  return cells;
}

std::vector<std::string> labels_at(const pugi::xml_node& metadata) {
  std::vector<std::string> labels;
  for (const pugi::xml_node entry : metadata.children()) {
    const std::string name = entry.name();
    const std::string prefix = name.substr(0, name.find(':') + 1);
    const std::string declaration = prefix.empty() ? "xmlns" : "xmlns:" + prefix.substr(0, prefix.size() - 1);
    if (attribute(entry, declaration.c_str()) != kMetadataNamespace) continue;
    const std::string element = prefix + "label";
    for (const pugi::xml_node label : entry.children(element.c_str())) {
      if (const auto text = trimmed(label.child_value()); !text.empty()) labels.emplace_back(text);
    }
  }
  return labels;
}

Resources size_at(const pugi::xml_node& root) {
  constexpr std::int64_t kMostCpus = 100'000;
  const pugi::xml_node cpus = root.child("vcpu");
  const pugi::xml_node memory = root.child("memory");
  // A balloon can be deflated at any time, so the VM counts with all of its memory.
  return {
      .cpus = whole_number(cpus.attribute("current").as_string(cpus.child_value()), "vcpu", kMostCpus) * kCpu,
      .memory = (kibibytes(memory, memory.child_value(), "memory") + kKibPerMib - 1) / kKibPerMib};
}

}  // namespace

Domain read_domain(std::string_view xml) {
  pugi::xml_document document;
  const pugi::xml_node root = load_root(document, xml, "domain");
  const pugi::xml_node devices = root.child("devices");
  const pugi::xml_node system = root.child("os").child("type");
  const pugi::xml_node nvram = root.child("os").child("nvram");
  Domain domain{.name = root.child_value("name"),
                .uuid = root.child_value("uuid"),
                .size = size_at(root),
                .machine = machine_name(root.attribute("type").value(), system.attribute("arch").value(),
                                        system.attribute("machine").value()),
                .cpu = cpu_at(root.child("cpu")),
                .networks = networks_at(devices),
                .labels = labels_at(root.child("metadata")),
                .memory_cells = memory_cells_at(root.child("numatune")),
                .nvram = nvram.child("source").attribute("file").as_string(nvram.child_value()),
                .has_emulated_tpm = attribute(devices.child("tpm").child("backend"), "type") == "emulator"};
  if (domain.name.empty() || domain.uuid.empty()) reject_xml("gives a domain no name or no uuid");
  for (const pugi::xml_node disk : devices.children("disk")) domain.disks.push_back(disk_at(disk));
  if (const pugi::xml_node pages = root.child("memoryBacking").child("hugepages")) {
    const pugi::xml_node page = pages.child("page");
    domain.hugepage_kib = page.empty() ? 0 : kibibytes(page, attribute(page, "size"), "a page's size");
  }
  domain.device_tie = first_device_tie(devices);
  domain.tie = domain.device_tie.empty() ? running_tie(root, domain.cpu) : domain.device_tie;
  return domain;
}

std::string checkpoint_xml(const std::string& name, Millis time, std::string_view domain_xml) {
  pugi::xml_document domain;
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("domainsnapshot");
  root.append_child("name").text() = name.c_str();
  root.append_child("state").text() = "running";
  root.append_child("creationTime").text() = time / kSecond;
  root.append_child("memory").append_attribute("snapshot") = "internal";
  root.append_copy(load_root(domain, domain_xml, "domain"));
  std::ostringstream text;
  document.save(text);
  return text.str();
}

}  // namespace berth::libvirt
