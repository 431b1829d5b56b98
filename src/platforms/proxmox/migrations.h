// Migrations, followed to their true end from what the cluster itself has on record.
#pragma once

#include <memory>

#include "platforms/proxmox/survey.h"

namespace berth::proxmox {

std::shared_ptr<Migrations> make_migrations(std::shared_ptr<Api> api, std::shared_ptr<Survey> survey);
// It shares no survey, since it judges guests by another consent.
std::shared_ptr<Guests> make_guests(Settings settings);

}  // namespace berth::proxmox
