#include <fmt/format.h>

#include <algorithm>

#include "base/phrases.h"
#include "formats/text.h"
#include "platforms/openstack/parts.h"
#include "platforms/openstack/server.h"
#include "platforms/openstack/services.h"

namespace berth::openstack {
namespace {

using Verdict = Diagnosis::Verdict;

constexpr Millis kTolerableSkew = 30 * kSecond;
constexpr const char* kGrantRights =
    "Give the user the admin role, or allow its role in the service's policy";

class Examination {
 public:
  explicit Examination(Session& session) : session_(session) {}

  std::vector<Diagnosis> run() {
    if (check("connection", "Check auth_url and the credential in clouds.yaml", &Examination::log_in) &&
        check("catalog", "Check region_name and interface in clouds.yaml", &Examination::find_endpoints) &&
        check("version", "Check that Nova's API is running, and is Stein or later",
              &Examination::ask_version)) {
      check("permissions", kGrantRights, &Examination::list_all_projects);
      check("placement", "Check that Placement is running, and that the user may read it",
            &Examination::list_providers);
      check("migration", kGrantRights, &Examination::judge_right_to_migrate);
      check("services", "Check the user's rights, and that every cell's database answers",
            &Examination::review_services);
      compare_clocks();
    }
    return std::move(found_);
  }

 private:
  // A step returns its finding, or throws.
  bool check(const std::string& subject, const std::string& remedy, Diagnosis (Examination::*step)()) {
    const std::size_t position = found_.size();
    Diagnosis result;
    try {
      result = (this->*step)();
    } catch (const RemoteError& error) {
      result = {.verdict = Verdict::kBad, .finding = error.what(), .remedy = remedy};
    }
    result.subject = subject;
    found_.insert(found_.begin() + static_cast<std::ptrdiff_t>(position), result);
    return result.verdict != Verdict::kBad;
  }

  Diagnosis log_in() {
    return {.finding = fmt::format("Keystone at {} grants the roles {}", session_.settings().auth_url,
                                   list_text(session_.login().roles))};
  }

  Diagnosis find_endpoints() {
    const std::string nova = session_.endpoint("compute");
    return {.finding =
                fmt::format("Nova is at {}, and Placement at {}", nova, session_.endpoint("placement"))};
  }

  Diagnosis ask_version() {
    const int version = session_.newest_version();
    return {.finding = fmt::format(
                "Nova has microversion 2.{}{}", version,
                version < kPinnedZoneVersion
                    ? ", which does not show who is pinned to a zone, so every server stays in its own"
                    : "")};
  }

  Diagnosis list_all_projects() {
    session_.read({.path = "/servers/detail?all_tenants=1&limit=1"}, [](const JsonValue& root) {
      for (const JsonValue& entry : member(root, "servers").items()) read_server(entry);
    });
    for (const char* path : {"/os-hypervisors/detail?limit=1", "/os-aggregates",
                             "/os-server-groups?all_projects=true&limit=1"}) {
      session_.send({.path = path});
    }
    return {.finding = "May list hypervisors, aggregates and the servers of all projects"};
  }

  Diagnosis list_providers() {
    std::vector<std::string> ids;
    session_.read({.path = "/resource_providers", .service = "placement"}, [&](const JsonValue& root) {
      for (const JsonValue& entry : member(root, "resource_providers").items())
        ids.push_back(member(entry, "uuid").name());
    });
    if (ids.empty()) {
      return {.verdict = Verdict::kBad,
              .finding = "Placement has no resource provider",
              .remedy = "Check that the compute services report to this Placement"};
    }
    session_.send(
        {.path = "/resource_providers/" + url_escaped(ids.front()) + "/inventories", .service = "placement"});
    session_.send({.path = "/traits?associated=true", .service = "placement"});
    return {.finding = "Placement has " + count_text(ids.size(), "resource provider")};
  }

  // Nova has no way to ask about a right without using it.
  Diagnosis judge_right_to_migrate() {
    if (!session_.login().is_admin()) {
      return {.verdict = Verdict::kWarning,
              .finding =
                  "Without the admin role, Nova's default policy allows no migration and hides the "
                  "server groups of other projects",
              .remedy = std::string(kGrantRights) + ", before `berth apply`"};
    }
    session_.send({.path = "/os-migrations?limit=1"});
    return {.finding = "Has the admin role, which by Nova's default policy may migrate and disable services"};
  }

  Diagnosis review_services() {
    const std::vector<Service> services = read_services(session_, {});
    for (const Service& service : services) report_trouble(service);
    const auto working = [&](std::string_view binary) -> std::size_t {
      return std::ranges::count_if(services, [&](const Service& service) {
        return service.binary == binary && service.up && !service.forced_down && !service.disabled;
      });
    };
    for (const std::string binary : {"nova-scheduler", "nova-conductor"}) {
      if (working(binary) == 0)
        return {.verdict = Verdict::kBad, .finding = "No " + binary + " is up", .remedy = "Start one"};
    }
    const std::size_t open = working(kComputeBinary);
    const std::string finding = "Up and enabled: " + count_text(open, "compute service");
    if (open >= 2) return {.finding = finding};
    return {.verdict = Verdict::kWarning, .finding = finding, .remedy = "Migration needs at least two"};
  }

  void report_trouble(const Service& service) {
    Diagnosis trouble{.verdict = Verdict::kWarning, .subject = service.host};
    if (service.forced_down) {
      trouble.finding = service.binary + " is forced down";
      trouble.remedy = "Once it is repaired, run `openstack compute service set --up`";
    } else if (!service.up) {
      trouble.finding = service.binary + " is down";
      trouble.remedy = "Start it, or delete the service if it is gone for good";
    } else if (service.disabled) {
      trouble.finding = service.binary + " is disabled";
      if (!service.disabled_reason.empty()) trouble.finding += ": " + in_quotes(service.disabled_reason);
      trouble.remedy = "It gets no servers until whoever disabled it enables it";
    }
    if (!trouble.finding.empty()) found_.push_back(std::move(trouble));
  }

  void compare_clocks() {
    const Millis skew = std::abs(session_.clock_lead().value_or(0));
    if (skew <= kTolerableSkew) return;
    found_.push_back({.verdict = Verdict::kWarning,
                      .subject = "clock",
                      .finding = "Nova's clock and this one differ by " + duration_text(skew),
                      .remedy = "Keep both in time by NTP, or the ages of servers will be off"});
  }

  Session& session_;
  std::vector<Diagnosis> found_;
};

}  // namespace

std::vector<Diagnosis> diagnose_cloud(Session& session) { return Examination(session).run(); }

}  // namespace berth::openstack
