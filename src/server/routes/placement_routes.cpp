#include <fmt/core.h>

#include "app/serve/placement_desk.h"
#include "app/serve/supervisor.h"
#include "app/snapshot_lookup.h"
#include "decide/explain/questions.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/text.h"
#include "report/answers/answers.h"
#include "server/routes/placement_body.h"
#include "server/routes/planning_turn.h"
#include "server/routes/reply.h"
#include "server/routes/routes.h"
#include "store/replicas.h"

namespace berth::serve {
namespace {

// A view is stale after this many looks should have followed it, and this much real time for a slow one.
constexpr int kMostMissedLooks = 3;
constexpr Millis kSlowLook = 30 * kSecond;
// Capacity is counted by really adding VMs.
constexpr double kMostCounted = 1'000'000;

std::shared_ptr<ClusterBoard> owned_cluster(const Supervisor& supervisor, const Request& request) {
  std::shared_ptr<ClusterBoard> board = named_cluster(supervisor, request);
  if (board->desk()->is_owned()) return board;
  const std::string url =
      supervisor.records().use([&board](Database& records) { return owner_url(records, board->name()); });
  throw HttpFailure(
      503, fmt::format("this replica does not own {}{}", board->name(), url.empty() ? "" : "; ask " + url));
}

template <typename Ask>
Response at_the_desk(const Supervisor& supervisor, const Request& request, const Ask& ask) {
  const std::shared_ptr<ClusterBoard> board = owned_cluster(supervisor, request);
  const ServiceClock& clock = supervisor.clock();
  const Millis age = clock.now() - latest_view(*board)->time();
  if (age > kMostMissedLooks * board->settings().every_ms + std::llround(kSlowLook * clock.speed))
    throw HttpFailure(503, fmt::format("{} was last seen {} ago", board->name(), duration_text(age)));
  try {
    return ask(*board->desk(), board->name());
  } catch (const DeskClosed& closed) {
    throw HttpFailure(503, closed.what());
  }
}

Response no_host(const Placement& placement) {
  const auto group_json = [](const RuledOut& group) {
    return Json{{"constraint", misfit_key(group.constraint)},
                {"detail", text_or_null(group.detail)},
                {"hosts", group.hosts},
                {"text", group.text}};
  };
  return reply({{"error", placement.reason},
                {"ruled_out", array_json(placement.ruled_out, group_json)},
                {"remedy", placement.remedy}},
               409);
}

// Written directly, since a tree of JSON would cost as much as the placement.
std::string host_members(const Placement& placement) {
  return fmt::format(R"("host":{},"reason":{},"keeps_spare":{})", json_quoted(placement.host),
                     json_quoted(placement.reason), placement.keeps_spare);
}

Response advise(const Supervisor& supervisor, const Request& request) {
  return at_the_desk(supervisor, request, [&](PlacementDesk& desk, const std::string& cluster) {
    const Placement placement = desk.advise(read_placement_question(request), supervisor.records(), cluster);
    return placement.host.empty() ? no_host(placement)
                                  : Response{.body = '{' + host_members(placement) + "}\n"};
  });
}

Response reserve(const Supervisor& supervisor, const Request& request) {
  return at_the_desk(supervisor, request, [&](PlacementDesk& desk, const std::string& cluster) {
    const auto held =
        desk.reserve(read_reservation_request(request), wall_clock(), supervisor.records(), cluster);
    if (held->placement.host.empty()) return no_host(held->placement);
    return Response{.status = 201,
                    .body = fmt::format("{{{},\"reservation\":{{\"id\":{},\"expires\":\"{}\"}}}}\n",
                                        host_members(held->placement), json_quoted(held->id),
                                        iso_second_text(held->expires))};
  });
}

Response release(const Supervisor& supervisor, const Request& request) {
  const std::string& id = request.path.at("reservation");
  if (!owned_cluster(supervisor, request)->desk()->release(id))
    throw HttpFailure(404, "there is no reservation " + in_quotes(id));
  return reply({{"released", id}});
}

std::optional<Resources> asked_size(const Request& request) {
  const auto number = [&request](const char* key, double most) {
    const auto value = plain_number(request.text(key).value_or(""));
    if (!value || *value < 0.001 || *value > most)
      throw InputError(key, fmt::format("give both cpus and memory_gib, this one from 0.001 to {}", most));
    return *value;
  };
  if (request.query.empty()) return std::nullopt;
  return Resources{from_cpus(number("cpus", limits::kCpus)),
                   from_gib(number("memory_gib", limits::kGibibytes))};
}

void refuse_long_count(const Snapshot& snapshot, const Resources& size) {
  Resources free;
  for (const SnapshotHost& host : snapshot.hosts) free += host.spec.allocatable();
  for (const SnapshotVm& vm : snapshot.vms) free -= vm.spec.held();
  if (std::min(ratio(free.cpus, size.cpus), ratio(free.memory, size.memory)) > kMostCounted)
    throw InputError(
        fmt::format("more than the limit of {:.0f} such VMs may fit; ask about a larger one", kMostCounted));
}

Response capacity(const Supervisor& supervisor, const Request& request) {
  const std::shared_ptr<ClusterBoard> board = named_cluster(supervisor, request);
  std::optional<Resources> size = asked_size(request);
  const PlanningTurn turn;
  const std::shared_ptr<const ClusterView> view = latest_view(*board);
  const bool assumed = !size;
  if (assumed) size = commonest_size(view->snapshot);
  if (!size) throw InputError("no VM is running to take a size from; give cpus and memory_gib");
  Inquiry inquiry{.snapshot = view->snapshot, .settings = view->settings, .warnings = view->warnings};
  board->desk()->add_reservations(inquiry.snapshot);
  refuse_long_count(inquiry.snapshot, *size);
  const CapacityReport report =
      cluster_capacity(inquiry.snapshot, {.name = "the new VM", .size = *size}, inquiry.settings);
  return {.body = capacity_json(inquiry, report, assumed)};
}

}  // namespace

std::vector<Route> placement_routes(const Supervisor& supervisor) {
  using enum Clearance;
  return {route(supervisor, "POST", of_cluster("placements"), kOperator, reserve),
          route(supervisor, "DELETE", of_cluster("placements/{reservation}"), kOperator, release),
          route(supervisor, "POST", of_cluster("placement-advice"), kViewer, advise),
          route(supervisor, "GET", of_cluster("capacity"), kViewer, capacity, {"cpus", "memory_gib"})};
}

}  // namespace berth::serve
