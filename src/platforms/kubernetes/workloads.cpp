#include "platforms/kubernetes/workloads.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/text.h"

namespace berth::kubernetes {
namespace {

struct BuiltIn {
  std::string_view api_version;
  std::string_view kind;
  std::string_view resource;
  std::string_view short_name;
};

constexpr std::array kBuiltIns{BuiltIn{"apps/v1", "Deployment", "deployments", "deploy"},
                               BuiltIn{"apps/v1", "StatefulSet", "statefulsets", "sts"},
                               BuiltIn{"apps/v1", "ReplicaSet", "replicasets", "rs"},
                               BuiltIn{"v1", "ReplicationController", "replicationcontrollers", "rc"}};

const BuiltIn* built_in(const WorkloadId& workload) {
  for (const BuiltIn& known : kBuiltIns) {
    if (known.api_version == workload.api_version && known.kind == workload.kind) return &known;
  }
  return nullptr;
}

std::string group_path(const std::string& api_version) {
  const std::size_t slash = api_version.find('/');
  if (slash == std::string::npos) return "/api/" + url_escaped(api_version);
  return fmt::format("/apis/{}/{}", url_escaped(api_version.substr(0, slash)),
                     url_escaped(api_version.substr(slash + 1)));
}

// Scaling alone leaves the condition at NewReplicaSetAvailable. One that is paused, or past its deadline,
// starts no pods.
bool deployment_rolls(const JsonValue& deployment) {
  if (const auto paused = find_at(deployment, {"spec", "paused"}); paused && paused->boolean()) return false;
  const std::optional<JsonValue> progress = condition_of(deployment, "Progressing");
  const std::string reason = progress ? text_at(*progress, "reason") : "";
  if (reason == "ProgressDeadlineExceeded") return false;
  return reason == "NewReplicaSetCreated" || reason == "FoundNewReplicaSet" ||
         reason == "ReplicaSetUpdated" ||
         count_at(deployment, {"status", "replicas"}).value_or(0) >
             count_at(deployment, {"status", "updatedReplicas"}).value_or(0);
}

bool stateful_set_rolls(const JsonValue& set) {
  if (text_at(set, {"spec", "updateStrategy", "type"}) == "OnDelete") return false;
  if (text_at(set, {"status", "updateRevision"}) == text_at(set, {"status", "currentRevision"})) return false;
  const int kept = count_at(set, {"spec", "updateStrategy", "rollingUpdate", "partition"}).value_or(0);
  return kept == 0 || count_at(set, {"status", "updatedReplicas"}).value_or(0) <
                          count_at(set, {"spec", "replicas"}).value_or(0) - kept;
}

bool rolls_out(const WorkloadId& workload, const JsonValue& object) {
  if (built_in(workload) != nullptr && workload.kind == "Deployment") return deployment_rolls(object);
  if (built_in(workload) != nullptr && workload.kind == "StatefulSet") return stateful_set_rolls(object);
  const std::optional<int> updated = count_at(object, {"status", "updatedReplicas"});
  return updated && *updated < count_at(object, {"status", "replicas"}).value_or(0);
}

}  // namespace

WorkloadId parse_workload(const std::string& text, const std::string& api_version, const std::string& space) {
  const std::size_t slash = text.find('/');
  if (slash == 0 || std::ranges::count(text, '/') != 1 || slash + 1 == text.size())
    throw InputError(in_quotes(text) + " is not a kind and a name, such as Deployment/web");
  WorkloadId workload{api_version, text.substr(0, slash), space, text.substr(slash + 1)};
  const std::string typed = lower_case(workload.kind);
  for (const BuiltIn& known : kBuiltIns) {
    if (!api_version.empty() && api_version != known.api_version) continue;
    if (typed == lower_case(known.kind) || typed == known.resource || typed == known.short_name)
      return {std::string(known.api_version), std::string(known.kind), space, workload.name};
  }
  if (api_version.empty())
    throw InputError(in_quotes(workload.kind) +
                     " is no Deployment, StatefulSet or ReplicaSet, so it needs api_version");
  return workload;
}

std::string autoscalers_path(const std::string& space) {
  return fmt::format("/apis/autoscaling/v2/{}horizontalpodautoscalers",
                     space.empty() ? "" : "namespaces/" + url_escaped(space) + '/');
}

WorkloadId target_of(const JsonValue& autoscaler) {
  const JsonValue target = member(member(autoscaler, "spec"), "scaleTargetRef");
  return {.api_version = text_at(target, "apiVersion"),
          .kind = text_at(target, "kind"),
          .space = text_at(autoscaler, {"metadata", "namespace"}),
          .name = text_at(target, "name")};
}

std::string ApiWorkloads::path_of(const WorkloadId& workload) {
  const std::string group = group_path(workload.api_version);
  std::string& resource = resources_[group + ' ' + workload.kind];
  if (const BuiltIn* known = built_in(workload)) resource = known->resource;
  if (resource.empty()) {
    api_.get(group, [&](const JsonValue& root) {
      for (const JsonValue& entry : items_at(root, {"resources"})) {
        const std::string name = text_at(entry, "name");
        if (text_at(entry, "kind") == workload.kind && name.find('/') == std::string::npos) resource = name;
      }
    });
  }
  if (resource.empty())
    throw RemoteError(RemoteError::Kind::kRefused, workload.api_version,
                      "has no kind " + in_quotes(workload.kind));
  return fmt::format("{}/namespaces/{}/{}/{}", group, url_escaped(workload.space), url_escaped(resource),
                     url_escaped(workload.name));
}

WorkloadState ApiWorkloads::read(const WorkloadId& workload) {
  const std::string path = path_of(workload);
  WorkloadState state;
  std::optional<int> ready;
  api_.get(path, [&](const JsonValue& object) {
    ready = count_at(object, {"status", "readyReplicas"});
    state.rolling_out = rolls_out(workload, object);
  });
  // Last, so that its version is as fresh as can be.
  api_.get(path + "/scale", [&](const JsonValue& scale) {
    if (text_at(scale, "kind") != "Scale") scale.fail("is not a Scale");
    state.uid = text_at(scale, {"metadata", "uid"});
    state.version = member(member(scale, "metadata"), "resourceVersion").name();
    state.replicas = count_at(scale, {"spec", "replicas"}).value_or(0);
    // A custom kind may not count its ready pods.
    state.ready = ready.value_or(
        built_in(workload) != nullptr ? 0 : count_at(scale, {"status", "replicas"}).value_or(0));
  });
  return state;
}

std::optional<std::string> ApiWorkloads::autoscaler_of(const WorkloadId& workload) {
  std::optional<std::string> owner;
  api_.list(autoscalers_path(workload.space), {}, [&](const JsonValue& autoscaler) {
    WorkloadId target = target_of(autoscaler);
    // Old manifests leave the group out, or name the one that these kinds once had.
    if (target.api_version.empty() || target.group() == "extensions/")
      target.api_version = workload.api_version;
    if (target.is(workload)) owner = text_at(autoscaler, {"metadata", "name"});
  });
  return owner;
}

bool ApiWorkloads::write(const WorkloadId& workload, const std::string& version, int replicas) {
  return api_.patch(path_of(workload) + "/scale",
                    fmt::format(R"({{"metadata": {{"resourceVersion": {}}}, "spec": {{"replicas": {}}}}})",
                                json_quoted(version), replicas));
}

}  // namespace berth::kubernetes
