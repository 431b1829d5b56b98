// Redfish, with every path below the service's root found by following links.
#include <fmt/format.h>

#include <algorithm>

#include "base/phrases.h"
#include "formats/text.h"
#include "io/basic_auth.h"
#include "platforms/bmc/bmc.h"
#include "platforms/reply_fields.h"

namespace berth {
namespace {

using Kind = RemoteError::Kind;

constexpr std::size_t kMostPages = 20;

// Anything but a path, once joined to the address, could take the password to another server.
std::string local_path(const JsonValue& link) {
  const std::string_view path = link.text();
  if (!path.starts_with('/') || path.starts_with("//")) link.fail("is not a path on this controller");
  return std::string(path);
}

std::string linked_path(const JsonValue& link) { return local_path(member(link, "@odata.id")); }

std::string last_segment(std::string path) {
  if (path.ends_with('/')) path.pop_back();
  return path.substr(path.rfind('/') + 1);
}

// Controllers without a meter give null or zero.
std::optional<double> watts_in(const std::optional<JsonValue>& reading) {
  const double watts = reading ? reading->number(-limits::kWatts, limits::kWatts) : 0;
  return watts > 0 ? std::optional(watts) : std::nullopt;
}

void note_fault(const std::optional<JsonValue>& part, std::string_view name,
                std::vector<std::string>& faults) {
  if (!part) return;
  for (const std::string_view level : {"Critical", "Warning"}) {
    for (const std::string_view key : {"Health", "HealthRollup"}) {
      const std::optional<JsonValue> health = find_at(*part, {"Status", key});
      if (!health || health->text() != level) continue;
      faults.push_back(fmt::format("{} health is {}", name, level));
      return;
    }
  }
}

std::string explanation(const JsonValue& root) {
  const std::vector<JsonValue> details = items_at(root, {"error", "@Message.ExtendedInfo"});
  const std::string detail = details.empty() ? "" : text_at(details.front(), "Message");
  return detail.empty() ? text_at(root, {"error", "message"}) : detail;
}

struct ResetRequest {
  std::string target;
  std::string type;
};

class RedfishBmc : public Bmc {
 public:
  explicit RedfishBmc(RedfishSettings settings)
      : settings_(std::move(settings)), place_("Redfish at " + settings_.url) {}

  bool is_on() override {
    return get<bool>(system_path(), [](const JsonValue& system) {
      const JsonValue state = member(system, "PowerState");
      for (const std::string_view live : {"On", "PoweringOn", "PoweringOff", "Paused"}) {
        if (state.text() == live) return true;
      }
      if (state.text() != "Off")
        state.fail(in_quotes(state.text()) + " is not a power state that Berth knows");
      return false;
    });
  }

  Power::Reading read() override {
    std::vector<std::string> faults;
    const auto enclosures = get<std::vector<std::string>>(system_path(), [&](const JsonValue& system) {
      note_fault(system.find("ProcessorSummary"), "processor", faults);
      note_fault(system.find("MemorySummary"), "memory", faults);
      if (faults.empty()) note_fault(system, "system", faults);
      std::vector<std::string> paths;
      for (const JsonValue& link : items_at(system, {"Links", "Chassis"})) paths.push_back(linked_path(link));
      return paths;
    });
    Power::Reading reading;
    if (!enclosures.empty()) {
      reading.watts = get<std::optional<double>>(enclosures.front(), [&](const JsonValue& chassis) {
        // What a shared enclosure draws or suffers says little about one of its blades.
        if (items_at(chassis, {"Links", "ComputerSystems"}).size() > 1) return std::optional<double>();
        note_fault(chassis, "chassis", faults);
        return watts_of(chassis);
      });
    }
    reading.degraded = list_text(faults);
    return reading;
  }

  void press(Switch which) override {
    const ResetRequest reset = reset_request(which);
    send({.method = "POST",
          .url = settings_.url + reset.target,
          .headers = {{"Content-Type", "application/json"}},
          .body = "{\"ResetType\":" + json_quoted(reset.type) + "}"});
  }

  void check(Switch which) override { reset_request(which); }

 private:
  // Controllers allow few connections and drop idle ones, so none is kept between calls.
  std::string send(HttpRequest request) const {
    request.headers.insert(request.headers.end(),
                           {{"Authorization", basic_authorization(settings_.user, settings_.password)},
                            {"Accept", "application/json"},
                            {"OData-Version", "4.0"}});
    HttpReply reply = HttpClient(settings_.http).send(request);
    if (!reply.ok()) throw explained_error(request, reply, explanation);
    return std::move(reply.body);
  }

  template <typename Result, typename Read>
  Result get(const std::string& path, const Read& read) const {
    return read_reply(send({.url = settings_.url + path}), settings_.url + path, read);
  }

  const std::string& system_path() {
    if (system_path_.empty()) system_path_ = find_system();
    return system_path_;
  }

  std::string find_system() const {
    auto page = get<std::string>("/redfish/v1/",
                                 [](const JsonValue& root) { return linked_path(member(root, "Systems")); });
    std::vector<std::string> paths;
    for (std::size_t pages = 0; !page.empty(); ++pages) {
      if (pages == kMostPages) throw RemoteError(Kind::kBroken, place_, "its list of systems does not end");
      page = get<std::string>(page, [&](const JsonValue& list) {
        for (const JsonValue& link : member(list, "Members").items()) paths.push_back(linked_path(link));
        const std::optional<JsonValue> next = list.find("Members@odata.nextLink");
        return next ? local_path(*next) : "";
      });
    }
    if (paths.empty()) throw RemoteError(Kind::kBroken, place_, "it lists no system");
    if (settings_.system.empty() && paths.size() == 1) return paths.front();
    std::vector<std::string> ids;
    for (const std::string& path : paths) {
      ids.push_back(last_segment(path));
      if (ids.back() == settings_.system) return path;
    }
    throw RemoteError(Kind::kRefused, place_, "set `system` to " + list_text(ids, "or"));
  }

  template <typename Find>
  std::optional<double> meter(const std::optional<JsonValue>& link, const Find& find_reading) const {
    if (!link) return std::nullopt;
    try {
      return get<std::optional<double>>(linked_path(*link),
                                        [&](const JsonValue& root) { return watts_in(find_reading(root)); });
    } catch (const RemoteError& error) {
      // A meter that is linked but withheld should not hide the host's health.
      if (!error.did_nothing()) throw;
      return std::nullopt;
    }
  }

  std::optional<double> watts_of(const JsonValue& chassis) const {
    const std::optional<double> watts = meter(chassis.find("EnvironmentMetrics"), [](const JsonValue& root) {
      return find_at(root, {"PowerWatts", "Reading"});
    });
    if (watts) return watts;
    return meter(chassis.find("Power"), [](const JsonValue& root) {
      const std::vector<JsonValue> controls = items_at(root, {"PowerControl"});
      return controls.empty() ? std::nullopt : controls.front().find("PowerConsumedWatts");
    });
  }

  // Absent where the controller does not say, which the standard allows.
  std::optional<std::vector<std::string>> allowed_resets(const JsonValue& action) const {
    using Allowed = std::optional<std::vector<std::string>>;
    if (const auto listed = action.find("ResetType@Redfish.AllowableValues")) return texts_of(*listed);
    const std::optional<JsonValue> info = action.find("@Redfish.ActionInfo");
    if (!info) return std::nullopt;
    return get<Allowed>(local_path(*info), [](const JsonValue& root) -> Allowed {
      for (const JsonValue& parameter : items_at(root, {"Parameters"})) {
        const std::optional<JsonValue> listed = parameter.find("AllowableValues");
        if (listed && member(parameter, "Name").text() == "ResetType") return texts_of(*listed);
      }
      return std::nullopt;
    });
  }

  ResetRequest reset_request(Switch which) {
    // PushPowerButton is left out: what it does depends on the vendor and on the host's state.
    const auto wanted = which == Switch::kOn ? std::vector<std::string>{"On", "ForceOn"}
                                             : std::vector<std::string>{"GracefulShutdown"};
    return get<ResetRequest>(system_path(), [&](const JsonValue& system) {
      const std::optional<JsonValue> action = find_at(system, {"Actions", "#ComputerSystem.Reset"});
      if (!action) throw RemoteError(Kind::kRefused, place_, "it offers no way to switch the host");
      const std::vector<std::string> allowed = allowed_resets(*action).value_or(wanted);
      const auto type = std::ranges::find_first_of(wanted, allowed);
      if (type == wanted.end()) {
        throw RemoteError(Kind::kRefused, place_,
                          fmt::format("it does not offer {}, only: {}", wanted.front(), list_text(allowed)));
      }
      return ResetRequest{.target = local_path(member(*action, "target")), .type = *type};
    });
  }

  RedfishSettings settings_;
  std::string place_;
  std::string system_path_;
};

}  // namespace

std::unique_ptr<Bmc> redfish_bmc(RedfishSettings settings) {
  return std::make_unique<RedfishBmc>(std::move(settings));
}

}  // namespace berth
