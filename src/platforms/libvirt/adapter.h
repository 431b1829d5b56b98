// The parts of the libvirt adapter.
#pragma once

#include <memory>
#include <vector>

#include "control/cluster.h"
#include "platforms/libvirt/survey.h"

namespace berth::libvirt {

std::shared_ptr<Inventory> make_inventory(std::shared_ptr<Links> links);
std::shared_ptr<Migrations> make_migrations(std::shared_ptr<Links> links);
std::shared_ptr<Recovery> make_recovery(std::shared_ptr<Links> links);
std::shared_ptr<Guests> make_guests(std::shared_ptr<Links> links);

std::vector<Diagnosis> diagnose(Links& links);
// Throws a denial for a host that Berth may only read.
void require_write_access(Link& link);

}  // namespace berth::libvirt
