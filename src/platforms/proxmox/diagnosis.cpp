#include "platforms/proxmox/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/few_of.h"
#include "formats/numbers.h"
#include "platforms/proxmox/fields.h"

namespace berth::proxmox {
namespace {

using Verdict = Diagnosis::Verdict;

// A certificate that is not accepted is a denial too, but then the token was never sent.
const char* connection_remedy(const RemoteError& error) {
  if (error.kind() != RemoteError::Kind::kDenied) return "check the url and its port, usually 8006";
  return dynamic_cast<const Rejection*>(&error) != nullptr
             ? "check token_id and its secret, and that the token has not expired"
             : "set ca_file to a copy of /etc/pve/pve-root-ca.pem, or fingerprint as `pvenode cert info` "
               "shows it";
}

class Examination {
 public:
  Examination(Api& api, Survey& survey) : api_(api), survey_(survey) {}

  // Each step makes sense only after those before it.
  std::vector<Diagnosis> run() {
    if (check_addresses() && attempt("permissions", &Examination::check_rights) &&
        attempt("quorum", &Examination::check_quorum)) {
      attempt("ceph", &Examination::check_ceph);
      attempt("inventory", &Examination::check_inventory);
    }
    return lines_;
  }

 private:
  void good(const std::string& subject, const std::string& finding) {
    lines_.push_back({Verdict::kGood, subject, finding});
  }
  void warn(const std::string& subject, const std::string& finding, const std::string& remedy = "") {
    lines_.push_back({Verdict::kWarning, subject, finding, remedy});
  }

  // Whether it found nothing bad.
  bool attempt(const std::string& subject, void (Examination::*check)()) {
    const auto bad = [&] { return std::ranges::count(lines_, Verdict::kBad, &Diagnosis::verdict); };
    const auto before = bad();
    try {
      (this->*check)();
    } catch (const RemoteError& error) {
      lines_.push_back({Verdict::kBad, subject, error.what()});
    }
    return bad() == before;
  }

  bool check_addresses() {
    std::vector<Diagnosis> failures;
    for (const Address& address : api_.settings().addresses) {
      Settings alone = api_.settings();
      alone.addresses = {address};
      try {
        check_version(address.url, Api(alone).get("/version", {}, [](const JsonValue& reply) {
          return member(reply, "version").name();
        }));
      } catch (const RemoteError& error) {
        failures.push_back({Verdict::kBad, "connection", error.what(), connection_remedy(error)});
      }
    }
    const bool any_answers = failures.size() < api_.settings().addresses.size();
    for (Diagnosis& failure : failures) {
      if (any_answers) failure.verdict = Verdict::kWarning;
      lines_.push_back(failure);
    }
    return any_answers;
  }

  void check_version(const std::string& url, const std::string& version) {
    constexpr double kOldest = 8;
    constexpr double kNewest = 9;
    good("connection", url + " answers");
    const double major = plain_number(version.substr(0, version.find('.'))).value_or(0);
    if (major >= kOldest && major <= kNewest) {
      good("version", fmt::format("{} runs Proxmox VE {}", url, version));
    } else {
      warn("version", fmt::format("{} runs Proxmox VE {}, and Berth is written for 8 and 9", url, version));
    }
  }

  void check_rights() {
    const Rights rights(api_);
    const auto check = [&](const Privilege& privilege, Verdict if_missing, const std::string& remedy) {
      const std::vector<std::string> gaps = rights.gaps(privilege);
      if (gaps.empty()) {
        good("permissions", fmt::format("has {}, for {}", privilege.name, privilege.purpose));
      } else {
        lines_.push_back(
            {if_missing, "permissions",
             fmt::format("lacks {} on {}, for {}", privilege.name, few_of(gaps), privilege.purpose), remedy});
      }
    };
    const std::string audit =
        "give PVEAuditor on / to the user, and to the token if its privileges are separate";
    for (const Privilege& privilege : kAuditPrivileges) check(privilege, Verdict::kBad, audit);
    check(kPoolAudit, Verdict::kWarning, audit);
    check(kMigrate, Verdict::kWarning, "planning works without it; docs/proxmox.md makes a writing token");
  }

  void check_quorum() {
    const Index index = read_index(api_);
    std::vector<std::string> offline;
    for (const auto& [name, node] : index.nodes) {
      if (!node.online) offline.push_back(name);
    }
    if (index.cluster.empty()) {
      warn("quorum", "the node is not in a cluster, so its guests have nowhere to move");
    } else if (offline.empty()) {
      good("quorum",
           fmt::format("{} has quorum, with all {} nodes online", index.cluster, index.nodes.size()));
    } else {
      warn("quorum", fmt::format("{} has quorum, but is without {}", index.cluster, few_of(offline)));
    }
  }

  void check_ceph() {
    try {
      const std::string health = api_.get("/cluster/ceph/status", {}, [](const JsonValue& status) {
        return member(member(status, "health"), "status").name();
      });
      if (health == "HEALTH_OK") {
        good("ceph", "is healthy");
      } else {
        lines_.push_back({health == "HEALTH_WARN" ? Verdict::kWarning : Verdict::kBad, "ceph",
                          "reports " + health, "see `ceph health detail` before moving guests"});
      }
    } catch (const Rejection& rejection) {
      if (!means_no_ceph(rejection)) throw;
      good("ceph", "is not set up on " + api_.url());
    }
  }

  void check_inventory() {
    const Findings found = survey_.take(Inventory::Look::kThorough);
    check_everywhere(found, "storage", "storage:");
    check_everywhere(found, "bridges", "bridge:");
    check_everywhere(found, "cpu", "cpu:");
    check_balancers(found);
    check_guests(found.snapshot);
    for (const std::string& warning : found.warnings) warn("inventory", warning);
  }

  // Only what a guest needs can hold it back.
  void check_everywhere(const Findings& found, const std::string& subject, std::string_view prefix) {
    std::map<std::string, std::vector<std::string>> guests_by_tag;
    for (const auto& [guest, needs] : found.needs) {
      for (const std::string& tag : needs.tags) {
        if (tag.starts_with(prefix)) guests_by_tag[tag].push_back(guest);
      }
    }
    const std::size_t before = lines_.size();
    for (const auto& [tag, guests] : guests_by_tag) {
      std::vector<std::string> lacking;
      for (const SnapshotHost& host : found.snapshot.hosts) {
        if (is_up(host.state) && !std::ranges::binary_search(host.spec.tags, tag))
          lacking.push_back(host.spec.name);
      }
      if (lacking.empty()) continue;
      warn(subject,
           fmt::format("{} is missing on {}, so {} cannot move there", tag.substr(prefix.size()),
                       few_of(lacking), few_of(guests)),
           subject == "cpu" ? "give them a CPU type that every node has, such as x86-64-v2-AES"
                            : "add it there");
    }
    if (lines_.size() == before) good(subject, "every node has what the guests need");
  }

  void check_balancers(const Findings& found) {
    const bool has_proxlb_tags = std::ranges::any_of(found.snapshot.vms, [](const SnapshotVm& vm) {
      return std::ranges::any_of(vm.labels,
                                 [](const std::string& label) { return label.starts_with("plb_"); });
    });
    const bool own = found.own_balancer || read_own_balancer(api_);
    if (own) {
      warn("balancer", "Proxmox balances HA guests itself, and may fill the room that Berth makes",
           "turn off ha-auto-rebalance in the datacenter's options, or let Berth move only the other guests");
    }
    if (has_proxlb_tags)
      warn("balancer", "guests have ProxLB's tags", "if ProxLB still runs, stop it before `berth apply`");
    if (!own && !has_proxlb_tags) good("balancer", "there is no sign of another");
  }

  void check_guests(const Snapshot& snapshot) {
    std::size_t movable = 0;
    std::vector<std::string> stuck;
    for (const SnapshotVm& vm : snapshot.vms) {
      if (!vm.spec.active()) continue;
      if (vm.spec.migratable) {
        ++movable;
      } else {
        stuck.push_back(fmt::format("{} {}", vm.spec.label(), vm.spec.needs->obstacle));
      }
    }
    good("migration", count_text(movable, "running guest") + " can move");
    constexpr std::size_t kShown = 10;
    for (const std::string& line : std::span(stuck).first(std::min(stuck.size(), kShown)))
      warn("migration", line);
    if (stuck.size() > kShown)
      warn("migration", fmt::format("{} more cannot move", stuck.size() - kShown),
           "`berth snapshot` lists why");
  }

  Api& api_;
  Survey& survey_;
  std::vector<Diagnosis> lines_;
};

}  // namespace

std::vector<Diagnosis> diagnose_cluster(Api& api, Survey& survey) { return Examination(api, survey).run(); }

}  // namespace berth::proxmox
