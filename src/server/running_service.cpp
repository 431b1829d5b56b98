#include "server/running_service.h"

#include <utility>

#include "base/error.h"
#include "report/exposition.h"
#include "server/routes/routes.h"

namespace berth::serve {

RunningService::RunningService(const ServeConfig& config, Estate estate, Log log)
    : log_(std::move(log)),
      state_(estate.state),
      webhooks_(std::make_shared<Webhooks>(config.webhooks, log_)),
      supervisor_(
          {.state = estate.state, .clock = estate.clock, .is_demo = estate.is_demo},
          {.url = config.url,
           .log = log_,
           .on_alert = [this](const Alert& alert, bool began) { webhooks_.load()->announce(alert, began); }}),
      listener_(config.listener, routes(), supervisor_.records(), log_) {
  listens_ = true;
  supervisor_.reload(std::move(estate));
}

std::vector<Route> RunningService::routes() {
  std::vector<Route> routes = all_routes(supervisor_);
  routes.push_back(metrics_route(supervisor_, [this] {
    return metric_heading("berth_last_reload_successful",
                          "Whether the configuration in force is the latest that was offered.") +
           "berth_last_reload_successful " + (reloaded_ ? "1\n" : "0\n") +
           (listens_ ? listener_.metrics_page() : "");
  }));
  return routes;
}

void RunningService::reload(const ServeConfig& config, Estate estate) {
  if (estate.state != state_) throw InputError(config.file.string(), "moving the records takes a restart");
  listener_.reload(config.listener);
  webhooks_ = std::make_shared<Webhooks>(config.webhooks, log_);
  supervisor_.reload(std::move(estate));
}

}  // namespace berth::serve
