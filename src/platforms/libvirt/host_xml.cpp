#include <algorithm>
#include <array>
#include <sstream>

#include "platforms/libvirt/xml_parts.h"

namespace berth::libvirt {
namespace {

void read_cell(const pugi::xml_node& cell, Capabilities& host) {
  constexpr std::int64_t kMostCpus = 100'000;
  const pugi::xml_node memory = cell.child("memory");
  const std::int64_t memory_kib = kibibytes(memory, memory.child_value(), "a cell's memory");
  host.cells[whole_number(cell.attribute("id").value(), "a cell's id", kMostCpus)] = {
      .cpus = whole_number(cell.child("cpus").attribute("num").value(), "a cell's cpus", kMostCpus) * kCpu,
      .memory = memory_kib / kKibPerMib};
  // The first size is that of ordinary pages.
  for (auto pages = cell.child("pages").next_sibling("pages"); !pages.empty();
       pages = pages.next_sibling("pages")) {
    const std::int64_t kib = kibibytes(pages, pages.attribute("size").value(), "a page's size");
    if (kib == 0) reject_xml("gives a page no size");
    host.hugepages[kib] +=
        whole_number(pages.child_value(), "a count of pages", memory_kib / kib) * kib / kKibPerMib;
  }
}

void read_machines(const pugi::xml_node& arch, Names& machines) {
  for (const pugi::xml_node hypervisor : arch.children("domain")) {
    for (const pugi::xml_node parent : {arch, hypervisor}) {
      for (const pugi::xml_node machine : parent.children("machine")) {
        machines.insert(machine_name(hypervisor.attribute("type").value(), arch.attribute("name").value(),
                                     machine.child_value()));
      }
    }
  }
}

}  // namespace

Capabilities read_capabilities(std::string_view xml) {
  pugi::xml_document document;
  const pugi::xml_node root = load_root(document, xml, "capabilities");
  const pugi::xml_node node = root.child("host");
  Capabilities host{.uuid = node.child_value("uuid"),
                    .arch = node.child("cpu").child_value("arch"),
                    .cpu = cpu_at(node.child("cpu"))};
  if (host.arch.empty()) reject_xml("gives the host no architecture");
  for (const pugi::xml_node cell : node.child("topology").child("cells").children("cell"))
    read_cell(cell, host);
  for (const pugi::xml_node guest : root.children("guest")) read_machines(guest.child("arch"), host.machines);
  return host;
}

Pool read_pool(std::string_view xml) {
  // A volume group or a SCSI adapter may be shared too, but nothing in its XML says so.
  static constexpr std::array<std::string_view, 5> kNetworkTypes{"netfs", "iscsi", "iscsi-direct", "rbd",
                                                                 "gluster"};
  pugi::xml_document document;
  const pugi::xml_node root = load_root(document, xml, "pool");
  Pool pool{.name = root.child_value("name"), .path = root.child("target").child_value("path")};
  if (std::ranges::count(kNetworkTypes, root.attribute("type").value()) == 0) return pool;

  const pugi::xml_node source = root.child("source");
  Names servers;
  for (const pugi::xml_node server : source.children("host"))
    servers.insert(server.attribute("name").value());
  for (const std::string& server : servers) pool.source += (pool.source.empty() ? "" : "+") + server;
  pool.source += std::string(":") + source.child_value("name") +
                 source.child("dir").attribute("path").value() +
                 source.child("device").attribute("path").value();
  return pool;
}

Cpu read_cpu(std::string_view xml) {
  pugi::xml_document document;
  return cpu_at(load_root(document, xml, "cpu"));
}

std::string read_network_bridge(std::string_view xml) {
  pugi::xml_document document;
  return load_root(document, xml, "network").child("bridge").attribute("name").value();
}

std::string cpu_xml(const std::string& arch, const std::string& model) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("cpu");
  root.append_child("arch").text() = arch.c_str();
  root.append_child("model").text() = model.c_str();
  std::ostringstream text;
  document.save(text, "", pugi::format_no_declaration);
  return text.str();
}

}  // namespace berth::libvirt
