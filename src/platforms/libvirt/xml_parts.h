// What the readers of libvirt's XML share.
#pragma once

#include <charconv>
#include <pugixml.hpp>

#include "formats/text.h"
#include "platforms/libvirt/api.h"
#include "platforms/libvirt/xml.h"

namespace berth::libvirt {

[[noreturn]] inline void reject_xml(const std::string& cause) {
  throw CallError(RemoteError::Kind::kBroken, "its XML " + cause);
}

inline pugi::xml_node load_root(pugi::xml_document& document, std::string_view xml, const char* name) {
  const pugi::xml_parse_result result = document.load_buffer(xml.data(), xml.size());
  if (!result) reject_xml(std::string("is malformed: ") + result.description());
  if (!document.child(name)) reject_xml(std::string("has no <") + name + ">");
  return document.child(name);
}

// `most` keeps later arithmetic from overflowing.
inline std::int64_t whole_number(std::string_view text, const char* what, std::int64_t most) {
  std::int64_t number = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 0 || number > most)
    reject_xml("gives " + in_quotes(text) + " for " + what);
  return number;
}

// Whatever unit a size was defined in, libvirt reports it in KiB.
inline std::int64_t kibibytes(const pugi::xml_node& node, std::string_view text, const char* what) {
  constexpr std::int64_t kMostKib = 1'000'000LL * kGib * kKibPerMib;
  if (const std::string_view unit = node.attribute("unit").as_string("KiB"); unit != "KiB")
    reject_xml("gives " + std::string(what) + " in " + in_quotes(unit));
  return whole_number(text, what, kMostKib);
}

inline Cpu cpu_at(const pugi::xml_node& node) {
  Cpu cpu{.mode = node.attribute("mode").as_string("custom"),
          .vendor = node.child_value("vendor"),
          .model = node.child_value("model")};
  for (const pugi::xml_node feature : node.children("feature")) {
    const std::string_view policy = feature.attribute("policy").as_string("require");
    if (policy == "require") cpu.features.insert(feature.attribute("name").value());
    if (policy == "disable" || policy == "forbid") cpu.disabled.insert(feature.attribute("name").value());
  }
  return cpu;
}

inline std::string machine_name(const std::string& hypervisor, const std::string& arch,
                                const std::string& machine) {
  return hypervisor + "/" + arch + "/" + machine;
}

}  // namespace berth::libvirt
