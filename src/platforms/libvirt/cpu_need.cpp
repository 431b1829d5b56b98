#include "platforms/libvirt/cpu_need.h"

#include <fmt/core.h>

#include <algorithm>

namespace berth::libvirt {
namespace {

Names all_features(const Cpu& cpu, const Survey& host) {
  Names features = cpu.features;
  if (const auto own = host.model_features.find(cpu.model); own != host.model_features.end())
    features.insert(own->second.begin(), own->second.end());
  for (const std::string& feature : cpu.disabled) features.erase(feature);
  return features;
}

// FNV-1a, since a tag is kept in files and must not depend on the standard library.
std::uint32_t digest_of(std::string_view text) {
  std::uint32_t digest = 2166136261U;
  for (const char letter : text) digest = (digest ^ static_cast<unsigned char>(letter)) * 16777619U;
  return digest;
}

}  // namespace

std::string CpuNeed::tag() const {
  std::string rest = vendor + " " + model;
  for (const std::string& feature : features) rest += " " + feature;
  return fmt::format("cpu:{}-{:08x}", label, digest_of(rest));
}

bool CpuNeed::met_by(const Survey& host) const {
  const Cpu& cpu = host.capabilities.cpu;
  if (!vendor.empty() && cpu.vendor != vendor) return false;
  const Names offered = all_features(cpu, host);
  return exact ? cpu.model == model && offered == features : std::ranges::includes(offered, features);
}

std::optional<CpuNeed> cpu_need(const SeenDomain& guest, const Survey& host) {
  const Cpu& wanted = guest.domain.cpu;
  const Cpu& real = host.capabilities.cpu;
  const bool active = is_active(guest.phase);
  const bool named = wanted.mode == "custom" && !wanted.model.empty();
  // An emulated CPU needs nothing of the real one, and a stopped guest can take what it finds.
  if (guest.domain.machine.starts_with("qemu/") || (!active && !named)) return std::nullopt;

  const Names offered = all_features(real, host);
  if (!named || !host.model_features.contains(wanted.model) || !host.model_features.contains(real.model))
    return CpuNeed{
        .label = "host", .vendor = real.vendor, .exact = true, .model = real.model, .features = offered};
  CpuNeed need{
      .label = wanted.model, .vendor = active ? real.vendor : "", .features = all_features(wanted, host)};
  // What its present host lacks, KVM emulates.
  std::erase_if(need.features, [&offered](const std::string& feature) { return !offered.contains(feature); });
  return need;
}

}  // namespace berth::libvirt
