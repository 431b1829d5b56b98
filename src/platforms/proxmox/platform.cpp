// Proxmox VE as a Cluster. Its API cannot put a node in maintenance, and keeps no record of deletions.
#include "io/clock.h"
#include "platforms/proxmox/diagnosis.h"
#include "platforms/proxmox/migrations.h"
#include "platforms/registry.h"

namespace berth {
namespace proxmox {
namespace {

class SurveyInventory : public Inventory {
 public:
  SurveyInventory(std::shared_ptr<Api> api, std::shared_ptr<Survey> survey)
      : api_(std::move(api)), survey_(std::move(survey)) {}

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override {
    Findings found = survey_->take(look);
    warnings.insert(warnings.end(), found.warnings.begin(), found.warnings.end());
    found.snapshot.created = wall_clock();
    return std::move(found.snapshot);
  }

  std::vector<Diagnosis> diagnose() override { return diagnose_cluster(*api_, *survey_); }

 private:
  std::shared_ptr<Api> api_;
  std::shared_ptr<Survey> survey_;
};

Cluster connect(const JsonValue& table, const ConfigPlace& place) {
  const auto api = std::make_shared<Api>(read_settings(table, place));
  const auto survey = std::make_shared<Survey>(api);
  return {.inventory = std::make_shared<SurveyInventory>(api, survey),
          .migrations = make_migrations(api, survey),
          .load_history = make_load_history(api),
          .guests = make_guests(api->settings())};
}

}  // namespace
}  // namespace proxmox

PlatformInfo proxmox_platform() {
  return {.name = "proxmox", .connect = proxmox::connect, .starter_table = proxmox::starter_table};
}

}  // namespace berth
