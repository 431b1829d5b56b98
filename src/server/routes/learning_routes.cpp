#include <algorithm>
#include <cctype>
#include <cmath>

#include "app/serve/learning/challenges.h"
#include "app/serve/learning/expected_lives.h"
#include "app/serve/supervisor.h"
#include "server/routes/history_routes.h"
#include "server/routes/parameters.h"
#include "server/routes/reply.h"

namespace berth::serve {
namespace {

bool holds_text(std::string_view text, std::string_view wanted) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return wanted.empty() || !std::ranges::search(text, wanted, {}, lower, lower).empty();
}

// The running VMs that hold the text, the shortest life first.
std::vector<VmId> matching_vms(const Snapshot& snapshot, const ExpectedLives& lives,
                               const std::string& text) {
  std::vector<std::pair<Millis, VmId>> ranked;
  for (const VmId id : snapshot.vms.ids()) {
    const SnapshotVm& vm = snapshot.vms[id];
    if (vm.spec.active() &&
        (holds_text(vm.spec.name, text) || holds_text(vm.spec.display_name, text) ||
         holds_text(vm.tenant, text) || holds_text(snapshot.hosts[vm.host].spec.name, text)))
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

Response predictions(Supervisor& supervisor, const Request& request) {
  const auto board = named_cluster(supervisor, request);
  const auto offset = static_cast<std::size_t>(request.whole_number("offset", 0, kNever).value_or(0));
  const auto limit = static_cast<std::size_t>(page_limit(request));
  const auto view = latest_view(*board);
  std::vector<VmId> vms;
  Json note;
  if (view->lives) {
    vms = matching_vms(view->snapshot, *view->lives, request.text("q").value_or(""));
  } else {
    note = supervisor.records().use([&](Database& records) {
      return why_no_predictions({records, board->name()}, board->settings().of(Capability::kLearning));
    });
  }
  Json page = Json::array();
  for (std::size_t index = offset; index < std::min(offset + limit, vms.size()); ++index)
    page.push_back(prediction_json(*view, vms[index]));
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

Response models(Supervisor& supervisor, const Request& request) {
  const auto board = named_cluster(supervisor, request);
  const auto autonomy = static_cast<std::size_t>(board->settings().of(Capability::kLearning));
  return supervisor.records().use([&](Database& records) {
    const ModelShelf shelf(records, board->name());
    return reply(
        {{"cluster", board->name()},
         {"autonomy", kAutonomyNames.at(autonomy)},
         {"kinds", array_json(kModelKinds, [&shelf](ModelKind kind) { return kind_json(shelf, kind); })},
         {"models", array_json(shelf.models(), model_json)}});
  });
}

using Decision = StoredModel (ModelShelf::*)(std::int64_t, const std::string&, Millis) const;

Response decide(Decision decision, Supervisor& supervisor, const Request& request) {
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

std::vector<Route> learning_routes(Supervisor& supervisor) {
  const std::string base = "/v1/clusters/{cluster}/";
  const auto held = std::ref(supervisor);
  std::vector<Route> routes = history_routes(supervisor);
  routes.insert(routes.end(),
                {{"GET",
                  base + "predictions",
                  Clearance::kViewer,
                  {"q", "offset", "limit"},
                  std::bind_front(predictions, held)},
                 {"GET", base + "models", Clearance::kViewer, {}, std::bind_front(models, held)},
                 {"POST",
                  base + "models/{id}/adopt",
                  Clearance::kOperator,
                  {},
                  std::bind_front(decide, &ModelShelf::adopt, held)},
                 {"POST",
                  base + "models/{id}/rollback",
                  Clearance::kOperator,
                  {},
                  std::bind_front(decide, &ModelShelf::roll_back, held)}});
  return routes;
}

}  // namespace berth::serve
