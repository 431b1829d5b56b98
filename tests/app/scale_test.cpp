#include <gmock/gmock.h>

#include <functional>

#include "app/scale/gauges.h"
#include "base/remote_error.h"
#include "config/config.h"
#include "config/scale_config.h"
#include "config/toml_document.h"
#include "platforms/prometheus/selectors.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Kind = RemoteError::Kind;

struct FakeMetrics : ServiceMetrics {
  std::optional<double> load = 100;
  std::optional<Millis> age_ms = 0;
  std::optional<std::string> unscraped;

  MetricReading read(const MetricSource&, Millis now) override {
    return {.value = load,
            .sampled = age_ms ? std::optional(now - *age_ms) : std::nullopt,
            .unscraped = unscraped};
  }
  Series history(const std::vector<MetricSource>&, Millis, Millis, Millis) override { return {}; }
};

struct FakeWorkloads : Workloads {
  WorkloadState state{.uid = "u", .version = "1", .replicas = 10, .ready = 10};
  std::vector<int> writes;
  std::function<void()> before_write = [] {};
  std::function<void()> after_write = [] {};

  void set(int replicas) {
    state.replicas = state.ready = replicas;
    state.version += '+';
  }
  WorkloadState read(const WorkloadId&) override { return state; }
  std::optional<std::string> autoscaler_of(const WorkloadId&) override { return std::nullopt; }
  bool write(const WorkloadId&, const std::string& version, int replicas) override {
    std::exchange(before_write, [] {})();
    if (version != state.version) return false;
    set(replicas);
    writes.push_back(replicas);
    std::exchange(after_write, [] {})();
    return true;
  }
};

ScaleConfig read_services(const std::string& tables) {
  return read_scale_config(parse_toml("[prometheus]\nurl = 'http://127.0.0.1:9'\n" + tables, "berth.toml"),
                           "/etc");
}

const char* const kWeb = R"([services.web]
    namespace = "shop"
    workload = "deploy/web"
    query = "load"
    capacity = 10
    reactive_target = 1
    max_replicas = 50
    )";

class ScaleLoop : public testing::TestWithParam<const char*> {
 protected:
  void start(const std::string& mode, bool is_trial = false, const std::string& more = "") {
    service = read_services(kWeb + ("mode = '" + mode + "'\npolicy = '") + GetParam() + "'\n" + more)
                  .services.front();
    loop.emplace(service, is_trial);
  }
  ServiceReport run_for(Millis span) {
    ServiceReport report;
    for (const Millis end = now + span; now < end; now += 15 * kSecond)
      report = loop->step(now, metrics, &workloads);
    return report;
  }
  ServiceReport step() { return run_for(1); }

  ScaledService service;
  std::optional<ServiceLoop> loop;
  FakeMetrics metrics;
  FakeWorkloads workloads;
  Millis now = 20'000 * kDay;
};

INSTANTIATE_TEST_SUITE_P(Policies, ScaleLoop, testing::Values("berth", "starix", "hpa"));

TEST_P(ScaleLoop, FallsOnlyOnAFreshValue) {
  start("write");
  step();
  for (const auto& [load, age_ms] : std::vector<std::pair<std::optional<double>, std::optional<Millis>>>{
           {std::nullopt, 0}, {-1, 0}, {20, 3 * kMinute}, {20, -kHour}, {20, std::nullopt}}) {
    metrics.load = load;
    metrics.age_ms = age_ms;
    EXPECT_EQ(run_for(20 * kMinute).problems.size(), 1);
  }
  EXPECT_THAT(workloads.writes, IsEmpty());
  metrics.age_ms = 0;
  run_for(20 * kMinute);
  EXPECT_EQ(workloads.state.replicas, 2);
}

TEST_P(ScaleLoop, RisesButNeverFallsWhileATargetCannotBeScraped) {
  metrics.unscraped = "10.0.0.7:80";
  metrics.load = 20;
  start("publish");
  EXPECT_EQ(run_for(kHour).action, ScaleAction::kNone);
  start("write");
  EXPECT_THAT(run_for(kHour).problems, ElementsAre(HasSubstr("cannot scrape 10.0.0.7:80")));
  metrics.load = 130;
  step();
  metrics.load = 20;
  run_for(kHour);
  metrics.unscraped.reset();
  run_for(4 * kMinute);
  EXPECT_THAT(workloads.writes, ElementsAre(13));
  run_for(2 * kMinute);
  EXPECT_THAT(workloads.writes, ElementsAre(13, 2));
}

TEST_P(ScaleLoop, AMetricWithoutACapacityMayBeNegative) {
  start("write", false, "metrics = [{name = 'cold', query = 'degrees', outside = true}]");
  metrics.load = -5;
  EXPECT_THAT(step().problems, ElementsAre("load is negative"));
}

TEST(ScaleAdvice, ForSaturatedReplicasDoesNotGrowWhileNobodyFollowsIt) {
  for (const auto& [target, wanted] : {std::pair{0.5, 20}, {1.0, 11}}) {
    ScaledService service = read_services(kWeb + std::string("limit = 10")).services.front();
    service.settings.reactive_target = target;
    ServiceLoop loop(service);
    FakeMetrics metrics;
    FakeWorkloads workloads;
    ServiceReport report;
    for (Millis now = 0; now < kHour; now += kMinute) report = loop.step(now, metrics, &workloads);
    EXPECT_EQ(report.decision.value_or(ScaleDecision()).replicas, wanted);
  }
}

TEST(ScaleModel, IsRefusedForAnotherQuery) {
  ScaledService service = read_services(kWeb).services.front();
  const SavedScaler saved = ServiceLoop(service).save();
  ServiceLoop(service).restore(saved);
  service.sources.front().query = "load * 1000";
  EXPECT_THAT([&] { ServiceLoop(service).restore(saved); },
              testing::ThrowsMessage<InputError>(HasSubstr("other queries")));
}

TEST_P(ScaleLoop, AnOutageIsNotTakenForIdleness) {
  metrics.load = 0;
  workloads.state.ready = 0;
  for (const char* mode : {"recommend", "write", "publish"}) {
    start(mode);
    const ServiceReport report = run_for(kHour);
    EXPECT_EQ(report.decision.value_or(ScaleDecision()).replicas, 10);
    EXPECT_NE(report.action, ScaleAction::kPublished);
  }
}

TEST_P(ScaleLoop, IgnoresASpikeUntilARolloutHasSettled) {
  start("write");
  step();
  workloads.state.rolling_out = true;
  metrics.load = 180;
  run_for(5 * kMinute);
  workloads.state.rolling_out = false;
  run_for(90 * kSecond);
  metrics.load = 100;
  run_for(10 * kMinute);
  EXPECT_THAT(workloads.writes, IsEmpty());
}

TEST_P(ScaleLoop, AStuckRolloutDoesNotBlockGrowthForGood) {
  start("write");
  workloads.state.rolling_out = true;
  metrics.load = 180;
  run_for(20 * kMinute);
  EXPECT_THAT(workloads.writes, ElementsAre(18));
}

TEST_P(ScaleLoop, WritesAgainAfterAConflictOnlyIfTheCountIsUnchanged) {
  start("write");
  metrics.load = 150;
  workloads.before_write = [this] { workloads.set(12); };
  EXPECT_EQ(step().action, ScaleAction::kNone);
  EXPECT_THAT(workloads.writes, IsEmpty());
  workloads.before_write = [this] { workloads.set(12); };
  EXPECT_EQ(step().action, ScaleAction::kWritten);
  EXPECT_THAT(workloads.writes, ElementsAre(15));
}

TEST_P(ScaleLoop, ALostAnswerIsNotTakenForAnotherWriter) {
  const auto time_out = [] { throw RemoteError(Kind::kUnreachable, "the server", "timed out"); };
  start("write");
  metrics.load = 130;
  step();
  metrics.load = 160;
  workloads.before_write = time_out;
  EXPECT_TRUE(step().remote_failed);
  workloads.after_write = time_out;
  EXPECT_TRUE(step().remote_failed);
  EXPECT_EQ(step().action, ScaleAction::kKept);

  workloads.set(13);
  EXPECT_THAT(run_for(kHour).problems, ElementsAre(HasSubstr("from 16 to 13, so Berth has stopped")));
  EXPECT_THAT(workloads.writes, ElementsAre(13, 16));
}

TEST_P(ScaleLoop, ResumesAfterAPauseAtZero) {
  start("write");
  metrics.load = 130;
  step();
  workloads.set(0);
  EXPECT_EQ(run_for(kHour).action, ScaleAction::kNone);
  workloads.set(10);
  run_for(kMinute);
  EXPECT_THAT(workloads.writes, ElementsAre(13, 13));
}

TEST_P(ScaleLoop, RecommendingAndTrialsWriteNothing) {
  metrics.load = 450;
  for (const bool is_trial : {false, true}) {
    start(is_trial ? "write" : "recommend", is_trial);
    const ServiceReport report = run_for(10 * kMinute);
    EXPECT_EQ(report.action, ScaleAction::kRecommended);
    EXPECT_GT(report.decision.value_or(ScaleDecision()).replicas, 10);
  }
  EXPECT_THAT(workloads.writes, IsEmpty());
}

TEST_P(ScaleLoop, ATrialShowsTheCountThatItWouldHaveSettledOn) {
  start("write", true);
  metrics.load = 30;
  loop->rehearse({.begin = now - kHour, .step_ms = kMinute, .metrics = {std::vector<double>(60, 30)}});
  EXPECT_EQ(step().decision.value_or(ScaleDecision()).replicas, 3);
  EXPECT_THAT(workloads.writes, IsEmpty());
}

TEST_P(ScaleLoop, ThePublishedCountExpiresAndIsWithdrawnWhenBlind) {
  start("publish");
  service.name = "a\"b\\\n";
  metrics.load = 130;
  const ServiceReport report = step();
  const auto page = [this](const ServiceReport& latest, Millis age_ms) {
    return scale_metrics_page({{&service, latest}}, latest.time + age_ms, kMinute);
  };
  EXPECT_THAT(
      page(report, kMinute - 1),
      HasSubstr(
          R"(berth_wanted_replicas{berth_service="a\"b\\\n",workload_namespace="shop",workload="web"} 13)"));
  EXPECT_THAT(page(report, kMinute), Not(HasSubstr("{")));
  workloads.set(13);
  metrics.load.reset();
  EXPECT_THAT(page(step(), 0), Not(HasSubstr("berth_wanted_replicas{")));
  EXPECT_THAT(workloads.writes, IsEmpty());
}

TEST(ScaleConfigFile, AServiceOverridesTheDefaults) {
  const ScaleConfig config =
      read_services(std::string("[scale]\nmode = 'Publish'\nstartup = '1m'\nmax_replicas = 9\n") + kWeb);
  const ScaledService& web = config.service("web");
  EXPECT_EQ(web.settings.startup_ms, kMinute);
  EXPECT_EQ(web.settings.max_replicas, 50);
  EXPECT_EQ(web.workload.value_or(WorkloadId()).text(), "Deployment shop/web");
  EXPECT_EQ(config.listen.value_or(ListenAddress()).text(), "127.0.0.1:8471");
}

TEST(ScaleConfigFile, MistakesAreNamed) {
  const std::string bare = "[services.a]\nquery = 'x'\ncapacity = 1\n";
  const std::string placed = bare + "namespace = 'n'\nworkload = 'deployment/web'\n";
  for (const auto& [tables, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "has no [services.NAME]"},
           {"[services.a]\nquery = 'x'", "berth.toml:3: services.a: needs a capacity"},
           {bare + "max_replica = 3", "did you mean max_replicas?"},
           {bare + "mode = 'publish'", "needs a workload"},
           {bare + "workload = 'deployment/web'", "needs the namespace"},
           {bare + "namespace = 'n'\nworkload = 'Rollout/web'", "needs api_version"},
           {placed + "mode = 'write'", "needs max_replicas"},
           {bare + "min_replicas = 5\nmax_replicas = 2", "services.a"},
           {bare + "[scale]\nlisten = '8471'", "an IP address and a port"},
           {"[scale]\nmode = 'publish'\n" + std::string(kWeb) + bare +
                "namespace = 'shop'\nworkload = 'Deployment/web'",
            "scales the same workload"}}) {
    EXPECT_THAT([&tables = tables] { read_services(tables); },
                testing::ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

TEST(ScaleConfigFile, ServicesAndVmsMayShareAFile) {
  const std::string text =
      std::string("cluster = 'lab'\n[libvirt]\n[prometheus]\nurl = 'http://127.0.0.1:9'\n") + kWeb;
  EXPECT_EQ(read_config(parse_toml(text, "berth.toml"), "/etc").cluster, "lab");
  EXPECT_EQ(read_scale_config(parse_toml(text, "berth.toml"), "/etc").models.filename(), "lab");
}

TEST(ScaleQueries, TheFirstSelectorIsFoundAmongPromQlsOtherWords) {
  for (const auto& [query, selector] : std::vector<std::pair<std::string, std::string>>{
           {"up", "up"},
           {"job:hits:rate5m offset 1w", "job:hits:rate5m"},
           {R"(SUM BY (pod) (rate(hits { a = "} \" b", c=~'{' }[5m:10s])))", R"(hits{a="} \" b",c=~'{'})"},
           {"# load\n1.5e3 * histogram_quantile(0.9, sum(x) without (le))", "x"},
           {"vector(1) > bool on (a) group_left max_over_time(vector(2)[5m:]) or y", "y"},
           {R"(sum({__name__="a-b"}))", R"({__name__="a-b"})"},
           {"vector(time())", ""}}) {
    EXPECT_EQ(first_selector(query), selector);
  }
}

TEST(ScaleQueries, ASelectorOfAnyFormCanBeNarrowed) {
  for (const auto& [selector, begun] :
       {std::pair{"a", "a{"}, {"a{}", "a{"}, {"{b='c'}", "{b='c',"}, {"a{b='c',}", "a{b='c',"}})
    EXPECT_EQ(narrowed_selector(selector, "at", {"x.y", "z"}), begun + std::string(R"(at=~"x\\.y|z"})"));
}

TEST(ScaleQueries, QuantitiesReadAsInKubernetes) {
  for (const auto& [text, value] : std::vector<std::pair<std::string, double>>{{"700m", 0.7},
                                                                               {"2", 2},
                                                                               {"1e3", 1000},
                                                                               {"3k", 3000},
                                                                               {"1E", 1e18},
                                                                               {"1.5Ki", 1536},
                                                                               {"2Gi", 2147483648.0}})
    EXPECT_EQ(kubernetes::parse_quantity(text), value);
  for (const char* text : {"", "i", "Mi", "2x", "1ki"})
    EXPECT_THROW(kubernetes::parse_quantity(text), InputError);
}

}  // namespace
}  // namespace berth
