// The flags that describe a VM which does not exist yet.
#pragma once

#include <optional>
#include <vector>

#include "cli/command.h"
#include "fleet/specs.h"

namespace berth {

inline constexpr const char* kVmGroup = "The VM";

std::vector<Option> vm_options(bool size_required);

// Absent when neither --cpus nor --memory is given.
std::optional<Resources> read_vm_size(const Arguments& args);

// Null when the VM asks for nothing but cpus and memory.
std::shared_ptr<const VmNeeds> read_vm_needs(const Arguments& args);

}  // namespace berth
