#include "platforms/openstack/flavor.h"

#include <algorithm>
#include <charconv>

#include "formats/text.h"
#include "formats/values.h"
#include "platforms/connection.h"

namespace berth::openstack {
namespace {

constexpr std::int64_t kOrdinaryPageKib = 4;
constexpr std::int64_t kUsualHugepageKib = 2048;

std::int64_t count_in(const std::string& text, std::size_t most) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count > most)
    throw InputError("not a count");
  return static_cast<std::int64_t>(count);
}

std::int64_t hugepage_kib(const std::string& size) {
  if (size == "small" || size == "any") return 0;
  if (size == "large") return kUsualHugepageKib;
  const std::int64_t kib = parse_page_size(std::ranges::all_of(size, is_digit) ? size + "KiB" : size);
  return kib > kOrdinaryPageKib ? kib : 0;
}

std::string obstacle_in(const std::string& key, const std::string& value) {
  if (key == "pci_passthrough:alias") return "has the PCI devices " + in_quotes(value);
  if (key == "accel:device_profile") return "has an accelerator";
  if (key == "hw:pmem") return "has persistent memory";
  if (key == "hw:tpm_version") return "has a virtual TPM";
  if (key == "hw:mem_encryption" && lower_case(value) != "false") return "has encrypted memory";
  return {};
}

void add_resource(Flavor& flavor, const std::string& resource_class, const std::string& amount) {
  if (resource_class != "PCPU" && !is_device_class(resource_class)) return;
  const std::int64_t count = count_in(amount, limits::kDevices);
  if (count == 0) return;
  if (resource_class == "PCPU") {
    flavor.topology.dedicated_cpus = true;
  } else {
    flavor.topology.devices[resource_class] += count;
  }
  // Before 2024.1, Nova would move it and leave the device behind.
  if (resource_class == "VGPU") flavor.obstacle = "has a virtual GPU";
}

void add_spec(Flavor& flavor, const std::string& key, const std::string& value) {
  const std::size_t colon = key.find(':');
  const std::string scope = key.substr(0, colon);
  const std::string name = key.substr(colon + 1);
  if (colon == std::string::npos) {
    flavor.unscoped_specs[key] = value;
  } else if (scope == "aggregate_instance_extra_specs") {
    flavor.aggregate_specs[name] = value;
  } else if (scope.starts_with("trait") && value == "required") {  // A suffix names a group of requests.
    flavor.required_traits.insert(name);
  } else if (scope == "trait" && value == "forbidden") {
    flavor.forbidden_traits.insert(name);
  } else if (scope.starts_with("resources")) {
    add_resource(flavor, name, value);
  } else if (key == "hw:cpu_policy") {
    flavor.topology.dedicated_cpus |= value != "shared";
  } else if (key == "hw:numa_nodes") {
    flavor.topology.numa_cells = count_in(value, limits::kNumaCells);
  } else if (key == "hw:mem_page_size") {
    flavor.topology.hugepage_kib = hugepage_kib(value);
  } else if (std::string obstacle = obstacle_in(key, value); !obstacle.empty()) {
    flavor.obstacle = std::move(obstacle);
  }
}

}  // namespace

Flavor read_flavor(const JsonValue& flavor) {
  constexpr auto kMostMemory = static_cast<Mebibytes>(limits::kGibibytes) * kGib;
  Flavor result{.size = {.cpus = member(flavor, "vcpus").cpus(),
                         .memory = member(flavor, "ram").whole_number(0, kMostMemory)}};
  const auto specs = flavor.find("extra_specs");
  if (!specs) {
    result.obstacle = "has a flavour whose extra specs this credential may not read";
    return result;
  }
  for (const JsonValue& spec : specs->members()) {
    try {
      add_spec(result, std::string(spec.key()), spec.label());
    } catch (const InputError&) {
      // One odd flavour should not hide the whole cloud.
      result.obstacle = "has a flavour whose " + in_quotes(spec.key()) + " Berth cannot read";
    }
  }
  return result;
}

bool is_device_class(std::string_view resource_class) {
  return resource_class == "VGPU" || resource_class == "PGPU" || resource_class == "FPGA" ||
         resource_class.starts_with("CUSTOM_");
}

}  // namespace berth::openstack
