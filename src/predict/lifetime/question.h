// All that the lifetime model may know of a VM at one moment. It is coarse on purpose: like VMs
// ask the same question, which is what lets answers be cached without changing them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fleet/history.h"
#include "predict/lifetime/survival_table.h"

namespace berth {

struct Question {
  Resources size;
  std::span<const Trait> traits;
  std::optional<std::size_t> tenant_trait;
  int request_hour = -1;  // Negative when unknown, as is the use.
  std::size_t age_step = 0;
  bool age_known = true;
  int use_tenths = -1;

  static Question about(const History& history, VmId vm, Millis now);

  // A new VM is a question for the initial layer, and any other for the remaining-lifetime layer.
  bool is_new() const { return age_known && age_step == 0; }
  std::uint64_t fingerprint() const;

  // The tenant's curve if it has one, else the fleet's.
  const Hazard& tenant_hazard(const SurvivalTable& table) const;
  // The chance, by `hazard`, of lasting `edge` longer.
  float chance_by(const Hazard& hazard, Millis edge) const;

  // Appends the inputs of the classifier for `edge`. A category enters as its chance in `table`.
  void append_features(const SurvivalTable& table, Millis edge, std::vector<float>& features) const;
};

}  // namespace berth
