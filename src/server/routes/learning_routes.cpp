#include <algorithm>
#include <cmath>

#include "app/serve/learning/challenges.h"
#include "app/serve/learning/expected_lives.h"
#include "app/serve/supervisor.h"
#include "server/routes/parameters.h"
#include "server/routes/reply.h"
#include "server/routes/routes.h"
#include "server/routes/search.h"

namespace berth::serve {
namespace {

// The running VMs that are sought, the shortest life first.
std::vector<VmId> matching_vms(const Snapshot& snapshot, const ExpectedLives& lives, const Search& search) {
  std::vector<std::pair<Millis, VmId>> ranked;
  for (const VmId id : snapshot.vms.ids()) {
    const SnapshotVm& vm = snapshot.vms[id];
    if (vm.spec.active() &&
        (search.is_empty() || search.finds(vm) || search.is_in(snapshot.hosts[vm.host].spec.name)))
      ranked.emplace_back(lives.vms[id].remaining.median(), id);
  }
  std::ranges::sort(ranked);
  std::vector<VmId> vms;
  for (const auto& [median, id] : ranked) vms.push_back(id);
  return vms;
}

Json prediction_json(const ClusterView& view, VmId id) {
  constexpr double kScale = 1000;
  const SnapshotVm& vm = view.snapshot.vms[id];
  const ExpectedLife& life = view.lives->vms[id];
  const Millis median = life.remaining.median();
  const auto outlasts = [&life](Millis time) {
    return std::round(life.remaining.chance_of_outlasting(time) * kScale) / kScale;
  };
  return {{"id", vm.spec.name},
          {"name", vm.spec.display_name.empty() ? vm.spec.name : vm.spec.display_name},
          {"host", view.snapshot.hosts[vm.host].spec.name},
          {"tenant", text_or_null(vm.tenant)},
          {"age_s", life.began == -kNever ? Json() : Json((view.time() - life.began) / kSecond)},
          {"remaining_s", median == kNever ? Json() : Json(median / kSecond)},
          {"outlasts_hour", outlasts(kHour)},
          {"outlasts_day", outlasts(kDay)},
          {"outlasts_week", outlasts(7 * kDay)}};
}

std::string why_no_predictions(const ModelShelf& shelf, Autonomy learning) {
  if (shelf.in_use(ModelKind::kLifetime))
    return "The lifetime model that was just adopted is used from the next look.";
  if (learning == Autonomy::kOff) return "No lifetime model is adopted, and learning is off.";
  const std::optional<Notice> training = shelf.last_training(ModelKind::kLifetime);
  return "No lifetime model is adopted. " + (training ? training->text : "None has been trained yet.");
}

Response predictions(const Supervisor& supervisor, const Request& request) {
  const auto board = named_cluster(supervisor, request);
  const std::size_t most = page_limit(request);
  const auto view = latest_view(*board);
  std::vector<VmId> vms;
  Json note;
  if (view->lives) {
    vms = matching_vms(view->snapshot, *view->lives, Search(request.text("q").value_or("")));
  } else {
    note = supervisor.records().use([&](Database& records) {
      return why_no_predictions({records, board->name()}, board->settings().of(Capability::kLearning));
    });
  }
  Json page =
      array_json(page_of<VmId>(vms, request, most), [&view](VmId vm) { return prediction_json(*view, vm); });
  return reply({{"cluster", board->name()},
                {"observed", time_json(view->time())},
                {"model", view->lives ? Json(view->lives->model) : Json()},
                {"note", note},
                {"matching", vms.size()},
                {"vms", std::move(page)}});
}

Json model_json(const StoredModel& model) {
  const Evidence& evidence = model.evidence;
  return {{"id", model.id},
          {"kind", name_of(model.kind)},
          {"version", model.version},
          {"state", name_of(model.state)},
          {"summary", model.summary},
          {"trained", time_json(model.trained)},
          {"changed", time_json(model.changed)},
          {"decided_by", text_or_null(model.decided_by)},
          {"evidence",
           {{"measure", evidence.measure},
            {"challenger", evidence.challenger},
            {"champion", evidence.champion},
            {"margin", evidence.margin},
            {"cases", evidence.cases},
            {"text", evidence.text}}}};
}

Json kind_json(const ModelShelf& shelf, ModelKind kind) {
  const std::optional<StoredModel> in_use = shelf.in_use(kind);
  const std::optional<Notice> training = shelf.last_training(kind);
  return {{"kind", name_of(kind)},
          {"in_use", in_use ? Json(in_use->id) : Json()},
          {"built_in", built_in_name(kind)},
          {"tried", training ? time_json(training->posted) : Json()},
          {"note", training ? Json(training->text) : Json()}};
}

Response models(const Supervisor& supervisor, const Request& request) {
  const auto board = named_cluster(supervisor, request);

  return supervisor.records().use([&](Database& records) {
    const ModelShelf shelf(records, board->name());
    return reply(
        {{"cluster", board->name()},
         {"autonomy", autonomy_name(board->settings(), Capability::kLearning)},
         {"kinds", array_json(kModelKinds, [&shelf](ModelKind kind) { return kind_json(shelf, kind); })},
         {"models", array_json(shelf.models(), model_json)}});
  });
}

using Decision = StoredModel (ModelShelf::*)(std::int64_t, const std::string&, Millis) const;

Response decide(Decision decision, const Supervisor& supervisor, const Request& request) {
  const auto board = named_cluster(supervisor, request);
  const std::optional<std::int64_t> id = path_id(request);
  const StoredModel model = supervisor.records().use([&](Database& records) {
    const ModelShelf shelf(records, board->name());
    if (!id || !shelf.find(*id))
      throw HttpFailure(404, "there is no model " + json_quoted(request.path.at("id")));
    return (shelf.*decision)(*id, request.caller.name, supervisor.clock().now());
  });
  return reply(model_json(model));
}

}  // namespace

std::vector<Route> learning_routes(const Supervisor& supervisor) {
  using enum Clearance;
  return {route(supervisor, "GET", of_cluster("predictions"), kViewer, predictions, {"q", "offset", "limit"}),
          route(supervisor, "GET", of_cluster("models"), kViewer, models),
          route(supervisor, "POST", of_cluster("models/{id}/adopt"), kOperator,
                std::bind_front(decide, &ModelShelf::adopt)),
          route(supervisor, "POST", of_cluster("models/{id}/rollback"), kOperator,
                std::bind_front(decide, &ModelShelf::roll_back))};
}

}  // namespace berth::serve
