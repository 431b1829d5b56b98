#include "platforms/libvirt/adapter.h"
#include "platforms/registry.h"

namespace berth {
namespace {

Cluster connect_libvirt(const JsonValue& table, const ConfigPlace& /*place*/) {
  const auto links = std::make_shared<libvirt::Links>(libvirt::read_settings(table));
  return {.inventory = libvirt::make_inventory(links),
          .migrations = libvirt::make_migrations(links),
          .recovery = libvirt::make_recovery(links),
          .guests = libvirt::make_guests(links)};
}

}  // namespace

PlatformInfo libvirt_platform() {
  return {.name = "libvirt", .connect = connect_libvirt, .starter_table = libvirt::starter_table};
}

}  // namespace berth
