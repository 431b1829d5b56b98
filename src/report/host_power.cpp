#include "report/host_power.h"

#include <array>

#include "report/answers/wording.h"
#include "report/document.h"
#include "report/figures.h"
#include "report/table.h"

namespace berth {
namespace {

std::string source_name(const PowerCurve& curve) {
  constexpr std::array kNames{"given", "fitted", "scaled", "typical"};
  return kNames.at(static_cast<std::size_t>(curve.source));
}

std::string source_text(const PowerCurve& curve) {
  std::string text = source_name(curve);
  if (curve.readings > 0) text += " to " + quantity_text(curve.readings, "reading");
  return curve.estimated() ? "estimated: " + text : text;
}

std::optional<std::string> power_name(const HostPower& host) {
  if (!host.on) return std::nullopt;
  return *host.on ? "on" : "off";
}

std::optional<std::string> health_name(const HostPower& host) {
  if (!host.faults) return std::nullopt;
  return host.faults->empty() ? "ok" : "degraded";
}

}  // namespace

std::string host_power_text(const std::vector<HostPower>& hosts) {
  Table table{.columns = {{"Host", Align::kLeft},
                          {"State", Align::kLeft},
                          {"BMC says", Align::kLeft},
                          {"Switched by", Align::kLeft},
                          {"Health", Align::kLeft},
                          {"Watts"},
                          {"Idle watts"},
                          {"Full watts"},
                          {"Curve", Align::kLeft}}};
  std::string faults;
  for (const HostPower& host : hosts) {
    table.rows.push_back({{host.host, std::string(state_name(host.state)), power_name(host).value_or(kAbsent),
                           host.managed ? host.method : kAbsent, health_name(host).value_or(kAbsent),
                           number_text(host.watts, 0), number_text(host.curve.watts.front(), 0),
                           number_text(host.curve.watts.back(), 0), source_text(host.curve)}});
    if (host.faults && !host.faults->empty()) faults += paragraph(host.host + ": " + *host.faults, "  - ");
  }
  return table_text(table) + (faults.empty() ? "" : heading_text("Degraded") + faults);
}

std::string host_power_json(const std::string& cluster, const std::vector<HostPower>& hosts,
                            const std::vector<std::string>& warnings) {
  Json json{{"cluster", cluster}, {"warnings", warnings}};
  json["hosts"] = array_json(hosts, [](const HostPower& host) {
    return Json{{"id", host.host},
                {"state", state_name(host.state)},
                {"power", text_or_null(power_name(host).value_or(""))},
                {"method", text_or_null(host.method)},
                {"managed", host.managed},
                {"watts", or_null(host.watts)},
                {"health", text_or_null(health_name(host).value_or(""))},
                {"degraded", text_or_null(host.faults.value_or(""))},
                {"curve",
                 {{"watts", host.curve.watts},
                  {"source", source_name(host.curve)},
                  {"readings", host.curve.readings},
                  {"estimated", host.curve.estimated()}}}};
  });
  return document_text(std::move(json));
}

}  // namespace berth
