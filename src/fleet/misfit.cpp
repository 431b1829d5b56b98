#include "fleet/misfit.h"

#include <array>

namespace berth {
namespace {

struct Wording {
  std::string_view key;
  std::string_view one;
  std::string_view many;
};

// In the order of the enum.
constexpr std::array<Wording, static_cast<std::size_t>(Misfit::kUseUnknown) + 1> kWordings{{
    {"none", "has room", "have room"},
    {"closed", "is in maintenance", "are in maintenance"},
    {"failed", "has failed", "have failed"},
    {"off", "is off", "are off"},
    {"missing_tag", "lacks a required tag", "lack a required tag"},
    {"wider_than_host", "has fewer cpus than the VM", "have fewer cpus than the VM"},
    {"rule", "would break a rule", "would break a rule"},
    {"cpus", "has too few free cpus", "have too few free cpus"},
    {"memory", "has too little free memory", "have too little free memory"},
    {"used_memory", "has too little unused memory", "have too little unused memory"},
    {"devices", "has too few free devices", "have too few free devices"},
    {"hugepages", "has too few free hugepages", "have too few free hugepages"},
    {"dedicated_cpus", "has too few free dedicated cpus", "have too few free dedicated cpus"},
    {"numa", "has no NUMA cells with room", "have no NUMA cells with room"},
    {"topology_unknown", "has an unknown topology", "have an unknown topology"},
    {"hot", "would run hot", "would run hot"},
    {"use_unknown", "might run hot, as some CPU use is unknown", "might run hot, as some CPU use is unknown"},
}};

}  // namespace

std::string_view describe(Misfit reason, bool plural) {
  const Wording& wording = kWordings.at(static_cast<std::size_t>(reason));
  return plural ? wording.many : wording.one;
}

std::string_view misfit_key(Misfit reason) { return kWordings.at(static_cast<std::size_t>(reason)).key; }

}  // namespace berth
