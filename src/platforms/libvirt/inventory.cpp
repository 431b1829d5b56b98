#include <algorithm>

#include "io/clock.h"
#include "platforms/libvirt/adapter.h"
#include "platforms/libvirt/assemble.h"

namespace berth::libvirt {
namespace {

// Hosts are not read at one instant, so a VM can slip from one read late to one read early.
bool lost_sight_of_a_vm(const std::vector<Survey>& surveys) {
  Names departed;
  for (const Survey& survey : surveys) departed.insert(survey.departed.begin(), survey.departed.end());
  for (const Survey& survey : surveys) {
    for (const SeenDomain& seen : survey.domains) departed.erase(seen.domain.uuid);
  }
  return !departed.empty();
}

// A host that turns Berth away has not failed, and without any answer the fault is likelier here.
void check_answers(const std::vector<Survey>& surveys) {
  std::vector<RemoteError> failures;
  for (const Survey& survey : surveys) {
    if (!survey.failure) continue;
    if (survey.failure->kind() == RemoteError::Kind::kDenied) throw RemoteError(*survey.failure);
    failures.push_back(*survey.failure);
  }
  if (failures.size() == surveys.size())
    throw RemoteError(RemoteError::Kind::kUnreachable, "no host answers", failures.front().what());
}

class LibvirtInventory final : public Inventory {
 public:
  explicit LibvirtInventory(std::shared_ptr<Links> links) : links_(std::move(links)), last_(links_->size()) {}

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override {
    std::vector<Survey> surveys = survey_hosts(*links_, look);
    if (lost_sight_of_a_vm(surveys)) surveys = survey_hosts(*links_, look);
    check_answers(surveys);
    for (std::size_t index = 0; index < surveys.size(); ++index) {
      if (surveys[index].failure && !last_[index].id.empty()) {
        last_[index].failure = surveys[index].failure;
      } else {
        last_[index] = std::move(surveys[index]);
      }
    }
    Snapshot snapshot = assemble(last_, links_->settings(), warnings);
    snapshot.created = wall_clock();
    return snapshot;
  }

  std::vector<Diagnosis> diagnose() override { return libvirt::diagnose(*links_); }

 private:
  std::shared_ptr<Links> links_;
  std::vector<Survey> last_;  // Each host's last answer.
};

}  // namespace

std::shared_ptr<Inventory> make_inventory(std::shared_ptr<Links> links) {
  return std::make_shared<LibvirtInventory>(std::move(links));
}

}  // namespace berth::libvirt
