// The parts of an OpenStack cluster, each defined in a file of its own. They share one session.
#pragma once

#include <memory>
#include <vector>

#include "control/cluster.h"
#include "platforms/openstack/session.h"

namespace berth::openstack {

std::shared_ptr<Inventory> make_inventory(std::shared_ptr<Session> session);
std::shared_ptr<Migrations> make_migrations(std::shared_ptr<Session> session);
std::shared_ptr<Maintenance> make_maintenance(std::shared_ptr<Session> session);
std::shared_ptr<Lifetimes> make_lifetimes(std::shared_ptr<Session> session);
std::shared_ptr<Guests> make_guests(std::shared_ptr<Session> session);

// It only reads.
std::vector<Diagnosis> diagnose_cloud(Session& session);

}  // namespace berth::openstack
