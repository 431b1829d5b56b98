#include <random>

#include "config/state_config.h"
#include "config/toml_document.h"
#include "formats/values.h"
#include "support/input_errors.h"
#include "support/lab_config.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kEverything = R"(version = 1
state = "records/berth.db"
use_tags = false
[plan]
spare_hosts = 2
hot_cpu = "70%"
cooldown = "2h"
max_moves = 9
copy_mode = "hybrid"
downtime_limit = "100ms"
memory_margin = 0.1
load_window = "1h"
[apply]
moves_per_host = 2
parallel_moves = 7
max_failures = 5
migration_timeout = "1h"
max_plan_age = 600
time_zone = "America/New_York"
blackouts = ["Mon-Fri 08:00-18:00", 2026-12-26]
[defaults]
cpu_overcommit = 4
[hosts."a.example"]
watts = [100, 300]
[vms.token]
requires = ["gpu"]
[[rules]]
type = "on_hosts"
vms = [100, "db"]
hosts = ["a.example"]
)";

std::string failure_of(const std::string& rest) {
  try {
    lab_config(rest);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int made = 0; made < count; ++made) all += text;
  return all;
}

TEST(Config, TakesTheDatabasesAddressOnlyAsASecret) {
  const TempDir dir;
  const auto read = [&](const std::string& text) {
    const JsonDocument document = read_toml(dir.write("berth.toml", text));
    return read_state_place(JsonValue(document), {dir.path()});
  };
  dir.write("url", "host=/none dbname=berth\n");
  EXPECT_EQ(read("database.url_file = 'url'").postgres, "host=/none dbname=berth");
  EXPECT_EQ(read("state = 'a.db'"), StatePlace{.file = dir / "a.db"});
  const auto refuses = [&](const char* text, const char* why) {
    EXPECT_THAT([&] { read(text); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(why)));
  };
  refuses("state = 'a.db'\ndatabase.url_file = 'url'", "not both");
  refuses("database.url = 'host=/none'", "may hold a password");
  refuses("[database]", "needs url_file or url_env");
  refuses("database = 'host=/none'", "expected");
}

TEST(Config, FillsTheSettings) {
  const Config config = lab_config(kEverything);
  EXPECT_EQ(config.state.file, "/etc/site/records/berth.db");
  EXPECT_FALSE(config.use_tags);
  EXPECT_EQ(config.plan.spare_hosts, 2);
  EXPECT_DOUBLE_EQ(config.plan.hot_cpu, 0.7);
  EXPECT_EQ(config.plan.cooldown_ms, 2 * kHour);
  EXPECT_EQ(config.plan.max_moves, 9);
  EXPECT_EQ(config.plan.migration.mode, CopyMode::kHybrid);
  EXPECT_EQ(config.plan.migration.downtime_limit_ms, 100);
  EXPECT_EQ(config.memory_margin, 0.1);
  EXPECT_EQ(config.load_window_ms, kHour);
  EXPECT_EQ(config.apply.limits.moves_per_host, 2);
  EXPECT_EQ(config.apply.limits.moves_per_cluster, 7);
  EXPECT_EQ(config.apply.max_failures, 5);
  EXPECT_EQ(config.apply.migration_timeout_ms, kHour);
  EXPECT_EQ(config.apply.max_plan_age_ms, 10 * kMinute);
  EXPECT_EQ(config.apply.blackout_at(parse_time("2026-03-02T22:00:00Z")),
            "Mon-Fri 08:00-18:00 (America/New_York)");
  EXPECT_EQ(config.apply.blackout_at(parse_time("2026-03-02T12:00:00Z")), std::nullopt);
  EXPECT_TRUE(config.apply.blackout_at(parse_time("2026-12-26T12:00:00Z")));
  EXPECT_FALSE(lab_config("").apply.blackout_at);
}

TEST(Config, NamesTheLineKeyAndCause) {
  EXPECT_EQ(failure_of("[plan]\n\nspare_host = 1"),
            "berth.toml:5: plan.spare_host: unknown key; did you mean spare_hosts?");
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"version = 2\nnovelty = 1", "upgrade Berth"},
           {"[other]", "this has [lab] too"},
           {"[plan", "berth.toml:3: is not valid TOML"},
           {"plan.hot_cpu = nan", "finite"},
           {"plan.hot_cpu = 0", "above zero"},
           {"apply.parallel_moves = 0", "apply.parallel_moves"},
           {"apply.blackouts = ['Mon', 'Sonntag']", "apply.blackouts[1]"},
           {"hosts.a.cpu_overcomit = 2", "did you mean cpu_overcommit?"},
           {"defaults.watts = [100]", "defaults.watts"},
           {"vms.a.automation = 'no'", "expected one of auto, advise, never"},
           {"[rules]", "double brackets"},
           {"[[rules]]\ntype = 'apart'", "needs a value for the key vms"},
           {"rules = [{id = 'r', type = 'apart', vms = []}, {id = 'r', type = 'apart', vms = []}]",
            "duplicate"}})
    EXPECT_THAT(failure_of(text), HasSubstr(cause));
  EXPECT_THAT([] { lab_config_from("cluster = 'c'"); }, refuses("[lab] or [other]"));
  EXPECT_THAT([] { lab_config_from("[lab]"); }, refuses("key cluster"));
}

TEST(Config, RefusesASecretWithoutShowingIt) {
  for (const char* text : {"prometheus.token = '98765'", "power.hosts = [{Password = 98765}]"})
    EXPECT_THAT(failure_of(text), testing::AllOf(HasSubstr("_file"), Not(HasSubstr("98765"))));
  EXPECT_THAT(failure_of("token = 98765987659876598765987"),
              testing::AllOf(HasSubstr("not valid"), Not(HasSubstr("98765"))));
}

TEST(Config, LimitsNesting) {
  EXPECT_THAT(failure_of("power" + repeated(".a", 40) + " = 1"), HasSubstr("levels of nesting"));
  EXPECT_THAT(failure_of("power" + repeated(".a", 500'000) + " = 1"), HasSubstr("dots"));
  EXPECT_THAT(failure_of("power = " + repeated("[", 500'000)), HasSubstr("not valid TOML"));
  const std::string level = "{" + repeated("a.", 250) + "a = [\n";
  EXPECT_THAT(failure_of("power = " + repeated(level, 120) + repeated("]}", 120)),
              HasSubstr("levels of nesting"));
}

TEST(Config, ReadsOrRefusesAnyDamagedFile) {
  const std::string letters = "[]{}=.,\"'\n#-:0e \\\xff";
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = kEverything;
    text.replace(random() % text.size(), random() % 4, 1, letters[random() % letters.size()]);
    const std::string failure = failure_of(text);
    if (failure == "accepted") continue;
    ++refused;
    ASSERT_THAT(failure, testing::StartsWith("berth.toml")) << text;
  }
  EXPECT_GT(refused, 2000);
}

TEST(Config, SaysHowToMendWhatPeopleType) {
  using std::string_literals::operator""s;
  for (const auto& [text, fix] : std::vector<std::pair<std::string, std::string>>{
           {"state = \u201ca.db\u201d", "straight quotes"},
           {"prometheus.token_file = \u2018t\u2019", "straight quotes"},
           {"state\u00a0= 'a.db'", "no-break spaces"},
           {R"(state = "C:\Users\a.db")", "single quotes"},
           {R"(state = "data\a.db")", "single quotes"},
           {"use_tags = True", "go without quotes"},
           {"plan.cooldown = 30m", "go without quotes"},
           {"plan.placement = spread", "go without quotes"},
           {"plan.hot_cpu = 0,5", "with a point"},
           {"; a note", "begins with #"},
           {"plan.spare_hosts = '2'", "remove the quotes"},
           {"use_tags = 'false'", "remove the quotes"},
           {"[vms.web.example.com]", "quote a name that has dots"},
           {"# Zo\xeb", "berth.toml:3: is not UTF-8 text"},
           {"a\0=\0"s, "UTF-16"}})
    EXPECT_THAT(failure_of(text), HasSubstr(fix));
}

TEST(Config, ReadsWhatWindowsEditorsSave) {
  const Config config = lab_config_from(
      "\ufeffcluster = 'c'\r\nlab = {}\r\n[apply]\r\ntime_zone = 'UTC'\r\n"
      "blackouts = ['Mon\u2013Fri 08:00\u201318:00']\r\n");
  EXPECT_TRUE(config.apply.blackout_at(parse_time("2026-03-03T12:00:00Z")));
  EXPECT_FALSE(config.apply.blackout_at(parse_time("2026-03-03T19:00:00Z")));
}

TEST(Config, RefusesAMisspeltStateEvenWhenOnlyTheRecordsAreWanted) {
  const TempDir dir;
  EXPECT_THAT([&] { load_state_place(dir.write("berth.toml", "stat = 'a.db'")); },
              refuses("did you mean state?"));
}

}  // namespace
}  // namespace berth
