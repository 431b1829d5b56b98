#include "store/model_shelf.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/blocked.h"
#include "store/audit_trail.h"
#include "store/number_list.h"
#include "store/stored_word.h"
#include "store/tuned_weights.h"

namespace berth {
namespace {

// Of each kind, in each state.
constexpr std::size_t kModelsKept = 5;

std::string notice_name(ModelKind kind) { return fmt::format("training of {}", name_of(kind)); }

std::vector<double> numbers_of(const PackWeights& weights) { return {weights.begin(), weights.end()}; }

PackWeights weights_in(const std::vector<double>& numbers) {
  PackWeights weights = usual_weights();
  for (std::size_t term = 0; term < std::min(weights.size(), numbers.size()); ++term)
    weights.at(term) = std::llround(numbers[term]);
  return weights;
}

std::vector<double> list_in(Database& records, std::string_view column, const std::string& cluster,
                            std::int64_t id) {
  std::vector<double> numbers;
  records.run(fmt::format("SELECT {} FROM model_parameters WHERE cluster = ? AND id = ?", column),
              {cluster, id}, [&numbers](const Database::Row& row) { numbers = stored_numbers(row.text(0)); });
  return numbers;
}

template <typename Wanted>
std::optional<StoredModel> first_of(const std::vector<StoredModel>& models, const Wanted& wanted) {
  const auto found = std::ranges::find_if(models, wanted);
  return found == models.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

std::string StoredModel::label() const { return fmt::format("{} model {}", name_of(kind), version); }

std::vector<StoredModel> ModelShelf::models() const {
  std::vector<StoredModel> models;
  records_.run(
      "SELECT id, kind, version, state, summary, trained, learned_until, changed, decided_by, replaced, "
      "measure, challenger, champion, margin, cases, trial FROM models WHERE cluster = ? ORDER BY id DESC",
      {cluster_}, [&](const Database::Row& row) {
        models.push_back({.id = row.integer(0),
                          .kind = named<ModelKind>(kModelKindNames, row.text(1), records_),
                          .version = row.integer(2),
                          .state = named<ModelState>(kModelStateNames, row.text(3), records_),
                          .summary = row.text(4),
                          .trained = row.integer(5),
                          .learned_until = row.integer(6),
                          .changed = row.integer(7),
                          .decided_by = row.text(8),
                          .replaced = row.integer(9),
                          .evidence = {row.text(10), row.real(11), row.real(12), row.real(13),
                                       row.integer(14), row.text(15)}});
      });
  return models;
}

std::optional<StoredModel> ModelShelf::find(std::int64_t id) const {
  return first_of(models(), [id](const StoredModel& model) { return model.id == id; });
}

std::optional<StoredModel> ModelShelf::in_use(ModelKind kind) const {
  return first_of(models(), [kind](const StoredModel& model) {
    return model.kind == kind && model.state == ModelState::kAdopted;
  });
}

std::vector<double> ModelShelf::parameters(std::int64_t id) const {
  return list_in(records_, "parameters", cluster_, id);
}

StoredModel ModelShelf::add(StoredModel model, const std::vector<double>& parameters) const {
  const std::string text = numbers_text(parameters);
  const std::string_view kind = name_of(model.kind);
  const Evidence& evidence = model.evidence;
  model.changed = model.trained;
  records_.transaction([&] {
    // The newest of each kind is never pruned, so no number is given twice.
    model.id = records_.integer("SELECT max(id) FROM models WHERE cluster = ?", {cluster_}).value_or(0) + 1;
    model.version =
        records_.integer("SELECT max(version) FROM models WHERE cluster = ? AND kind = ?", {cluster_, kind})
            .value_or(0) +
        1;
    if (model.state == ModelState::kWaiting) {
      retire(model.kind, ModelState::kWaiting, model.trained);
      records_.run("INSERT INTO model_parameters VALUES (?, ?, ?, '')", {cluster_, model.id, text});
    }
    records_.run("INSERT INTO models VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '', 0, ?, ?, ?, ?, ?, ?)",
                 {cluster_, model.id, kind, model.version, name_of(model.state), model.summary, model.trained,
                  model.learned_until, model.changed, evidence.measure, evidence.challenger,
                  evidence.champion, evidence.margin, evidence.cases, evidence.text});
    prune(model.kind);
  });
  return model;
}

StoredModel ModelShelf::adopt(std::int64_t id, const std::string& who, Millis now) const {
  StoredModel model;
  records_.transaction([&] {
    follow_saved_weights(now);
    model = required(id);
    if (model.state == ModelState::kAdopted) throw Blocked(model.label() + " is in use already");
    if (model.state == ModelState::kRejected)
      throw Blocked(model.label() + " did not win its trial, and only its evidence was kept");
    const std::int64_t replaced = in_use(model.kind).value_or(StoredModel()).id;
    retire(model.kind, ModelState::kAdopted, now);
    // What waits has beaten a model that is no longer the one to beat.
    retire(model.kind, ModelState::kWaiting, now);
    set_state(id, ModelState::kAdopted, who, now);
    records_.run("UPDATE models SET replaced = ? WHERE cluster = ? AND id = ?", {replaced, cluster_, id});
    if (model.kind == ModelKind::kWeights) {
      records_.run("UPDATE model_parameters SET displaced = ? WHERE cluster = ? AND id = ?",
                   {numbers_text(numbers_of(tuned_weights(records_, cluster_))), cluster_, id});
      save_weights(records_, cluster_, weights_in(parameters(id)), now);
    }
    add_audit_entry(records_, {now, who, "adopt", cluster_, model.label() + ": " + model.summary});
    model = required(id);
  });
  return model;
}

StoredModel ModelShelf::roll_back(std::int64_t id, const std::string& who, Millis now) const {
  StoredModel model;
  records_.transaction([&] {
    follow_saved_weights(now);
    model = required(id);
    if (model.state != ModelState::kAdopted) throw Blocked(model.label() + " is not in use");
    set_state(id, ModelState::kRolledBack, who, now);
    retire(model.kind, ModelState::kWaiting, now);
    std::string restored = "what was used without it";
    const std::optional<StoredModel> earlier = find(model.replaced);
    const bool withdrawn_too = earlier && earlier->state == ModelState::kRolledBack;
    if (earlier && !withdrawn_too) {
      set_state(earlier->id, ModelState::kAdopted, who, now);
      restored = earlier->label();
    }
    if (model.kind == ModelKind::kWeights) {
      save_weights(records_, cluster_,
                   withdrawn_too ? usual_weights() : weights_in(list_in(records_, "displaced", cluster_, id)),
                   now);
    }
    add_audit_entry(records_, {now, who, "rollback", cluster_, model.label() + ", back to " + restored});
    model = required(id);
  });
  return model;
}

void ModelShelf::follow_saved_weights(Millis now) const {
  const auto is_replaced = [this] {
    const std::optional<StoredModel> model = in_use(ModelKind::kWeights);
    return model && weights_in(parameters(model->id)) != tuned_weights(records_, cluster_);
  };
  if (!is_replaced()) return;
  // Only now is it worth keeping other writers out.
  records_.transaction([&] {
    if (is_replaced()) retire(ModelKind::kWeights, ModelState::kAdopted, now);
  });
}

std::optional<Notice> ModelShelf::last_training(ModelKind kind) const {
  return read_notice(records_, cluster_, notice_name(kind));
}

void ModelShelf::note_training(ModelKind kind, const Notice& note) const {
  post_notice(records_, cluster_, notice_name(kind), note);
}

StoredModel ModelShelf::required(std::int64_t id) const {
  std::optional<StoredModel> model = find(id);
  if (!model) throw Blocked(fmt::format("there is no model {}", id));
  return std::move(*model);
}

void ModelShelf::set_state(std::int64_t id, ModelState state, const std::string& who, Millis now) const {
  records_.run("UPDATE models SET state = ?, decided_by = ?, changed = ? WHERE cluster = ? AND id = ?",
               {name_of(state), who, now, cluster_, id});
}

void ModelShelf::retire(ModelKind kind, ModelState state, Millis now) const {
  records_.run("UPDATE models SET state = ?, changed = ? WHERE cluster = ? AND kind = ? AND state = ?",
               {name_of(ModelState::kRetired), now, cluster_, name_of(kind), name_of(state)});
}

void ModelShelf::prune(ModelKind kind) const {
  const std::int64_t fallback = in_use(kind).value_or(StoredModel()).replaced;
  std::map<ModelState, std::size_t> seen;
  for (const StoredModel& model : models()) {
    if (model.kind != kind || ++seen[model.state] <= kModelsKept || model.id == fallback) continue;
    records_.run("DELETE FROM models WHERE cluster = ? AND id = ?", {cluster_, model.id});
    records_.run("DELETE FROM model_parameters WHERE cluster = ? AND id = ?", {cluster_, model.id});
  }
}

}  // namespace berth
