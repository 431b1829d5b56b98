#include "app/scale/gauges.h"

#include <fmt/core.h>

#include <array>

#include "report/exposition.h"

namespace berth {
namespace {

// Scrapers add their own `namespace` and `service`, and would rename labels of those names.
std::string labels_of(const ScaledService& service) {
  const WorkloadId workload = service.workload.value_or(WorkloadId());
  return fmt::format(R"(berth_service="{}",workload_namespace="{}",workload="{}")", label_value(service.name),
                     label_value(workload.space), label_value(workload.name));
}

struct Gauge {
  std::string_view name;
  std::string_view help;
  std::optional<double> (*value)(const ServiceReport&);
};

using Value = std::optional<double>;

constexpr std::array kGauges{
    Gauge{"berth_wanted_replicas", "The count for an autoscaler to follow. Absent when Berth cannot decide.",
          [](const ServiceReport& report) {
            if (report.instead && report.action != ScaleAction::kWritten) return Value(report.instead);
            return report.decision && report.action == ScaleAction::kPublished
                       ? Value(report.decision->replicas)
                       : Value();
          }},
    Gauge{"berth_service_decided_replicas", "The latest decision, in any mode.",
          [](const ServiceReport& report) {
            return report.decision ? Value(report.decision->replicas) : Value();
          }},
    Gauge{"berth_service_replicas", "The workload's count.",
          [](const ServiceReport& report) { return Value(report.replicas); }},
    Gauge{"berth_service_load", "The first metric.", [](const ServiceReport& report) { return report.load; }},
    Gauge{"berth_service_forecast", "Its upper forecast, until a replica added now would serve.",
          [](const ServiceReport& report) { return report.decision ? report.decision->forecast : Value(); }},
    Gauge{"berth_service_problems", "How many problems the latest round had.",
          [](const ServiceReport& report) { return Value(static_cast<double>(report.problems.size())); }}};

}  // namespace

std::string scale_metrics_page(const std::vector<ServiceNews>& latest, Millis now, Millis expiry_ms) {
  std::string page;
  for (const Gauge& gauge : kGauges) {
    page += metric_heading(std::string(gauge.name), std::string(gauge.help));
    for (const auto& [service, report] : latest) {
      const Value value = gauge.value(report);
      // A report from the future predates a clock that was set back.
      if (value && report.time <= now && now < report.time + expiry_ms)
        page += fmt::format("{}{{{}}} {}\n", gauge.name, labels_of(*service), *value);
    }
  }
  return page;
}

}  // namespace berth
