#include "config/tag_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "formats/text.h"

namespace berth {
namespace {

enum class Meaning : std::uint8_t { kApart, kTogether, kPin, kIgnore, kAdvise };

struct TagForm {
  std::string_view prefix;
  Meaning meaning;
};

// A prefix that ends in an underscore needs a name after it.
constexpr auto kForms = std::to_array<TagForm>({{"berth_apart_", Meaning::kApart},
                                                {"berth_together_", Meaning::kTogether},
                                                {"berth_pin_", Meaning::kPin},
                                                {"berth_ignore", Meaning::kIgnore},
                                                {"berth_advise", Meaning::kAdvise},
                                                {"plb_anti_affinity", Meaning::kApart},
                                                {"plb_exclude_", Meaning::kApart},
                                                {"plb_affinity", Meaning::kTogether},
                                                {"plb_include_", Meaning::kTogether},
                                                {"plb_pin_", Meaning::kPin},
                                                {"plb_ignore", Meaning::kIgnore}});

const TagForm* form_of(std::string_view tag) {
  const auto* const form = std::ranges::find_if(kForms, [tag](const TagForm& known) {
    return tag.starts_with(known.prefix) && (tag != known.prefix || !tag.ends_with('_'));
  });
  return form == kForms.end() ? nullptr : form;
}

// Proxmox tells tags apart without regard to case, so this does too.
class TagReader {
 public:
  TagReader(Snapshot& snapshot, std::vector<std::string>& warnings)
      : snapshot_(snapshot), warnings_(warnings) {
    for (const HostId host : snapshot.hosts.ids())
      hosts_.emplace(lower_case(snapshot.hosts[host].spec.name), host);
  }

  void read(VmId id) {
    VmSpec& vm = snapshot_.vms[id].spec;
    std::set<std::string> tags;
    for (const std::string& label : snapshot_.vms[id].labels) tags.insert(lower_case(label));
    std::set<std::string> pins;
    for (const std::string& tag : tags) {
      const TagForm* form = form_of(tag);
      if (form == nullptr) {
        if (tag.starts_with("berth_") || tag.starts_with("berth-"))
          warn(vm, "has the unknown tag " + in_quotes(tag));
      } else if (form->meaning == Meaning::kIgnore) {
        vm.automation = Automation::kForbidden;
      } else if (form->meaning == Meaning::kAdvise) {
        vm.automation = std::max(vm.automation, Automation::kAdvise);
      } else if (form->meaning == Meaning::kPin) {
        pins.insert(tag.substr(form->prefix.size()));
      } else if (vm.state != VmState::kTemplate) {  // A template's tags are meant for its clones.
        const RuleType type = form->meaning == Meaning::kApart ? RuleType::kApart : RuleType::kTogether;
        groups_.try_emplace(tag, Rule{.name = tag, .type = type}).first->second.vms.push_back(id);
      }
    }
    if (!pins.empty()) pin(id, pins);
  }

  void add_groups() {
    for (auto& [tag, rule] : groups_) snapshot_.rules.push_back(std::move(rule));
  }

 private:
  void warn(const VmSpec& vm, const std::string& text) { warnings_.push_back(vm.label() + ' ' + text); }

  void pin(VmId id, const std::set<std::string>& names) {
    const VmSpec& vm = snapshot_.vms[id].spec;
    Rule rule{.name = "pin-" + vm.name, .type = RuleType::kOnHosts, .vms = {id}};
    for (const std::string& name : names) {
      if (const auto host = hosts_.find(name); host != hosts_.end()) {
        rule.hosts.push_back(host->second);
      } else {
        warn(vm, fmt::format("is pinned by a tag to {}, and the cluster has no such host", in_quotes(name)));
      }
    }
    std::ranges::sort(rule.hosts);
    snapshot_.rules.push_back(std::move(rule));
  }

  Snapshot& snapshot_;
  std::vector<std::string>& warnings_;
  std::map<std::string, HostId> hosts_;
  std::map<std::string, Rule> groups_;
};

}  // namespace

void apply_tags(Snapshot& snapshot, std::vector<std::string>& warnings) {
  TagReader reader(snapshot, warnings);
  for (const VmId vm : snapshot.vms.ids()) reader.read(vm);
  reader.add_groups();
}

}  // namespace berth
