#include "config/config.h"

#include <fmt/core.h>

#include <utility>

#include "base/phrases.h"
#include "config/config_file.h"
#include "config/overrides.h"
#include "config/settings_tables.h"
#include "config/state_config.h"
#include "config/written_rules.h"

namespace berth {
namespace {

PlatformInfo choose_platform(const JsonObject& top, std::span<const PlatformInfo> known) {
  std::optional<PlatformInfo> chosen;
  std::vector<std::string> tables;
  for (const PlatformInfo& platform : known) {
    tables.push_back(fmt::format("[{}]", platform.name));
    const auto table = top.find(platform.name);
    if (!table) continue;
    if (chosen) table->fail(fmt::format("one file is for one cluster, and this has [{}] too", chosen->name));
    chosen = platform;
  }
  if (!chosen && top.find("services"))
    top.fail("has only services, and this command is for VMs; 'berth scale run --once' checks services");
  if (!chosen) top.fail(fmt::format("needs a table for its platform: {}", list_text(tables, "or")));
  return *chosen;
}

}  // namespace

Config read_config(JsonDocument document, const std::filesystem::path& folder,
                   std::span<const PlatformInfo> known) {
  Config config{.document = std::make_shared<const JsonDocument>(std::move(document)), .place = {folder}};
  const JsonObject top = checked_top(config.root(), known);

  config.platform = choose_platform(top, known);
  config.cluster = top.at("cluster").name();
  config.state = read_state_place(config.root(), config.place);
  if (const auto use_tags = top.find("use_tags")) config.use_tags = use_tags->boolean();
  if (const auto plan = top.find("plan")) read_plan_table(*plan, config);
  if (const auto apply = top.find("apply")) config.apply = read_apply_table(*apply);
  check_overrides(config.root());
  check_written_rules(config.root());
  return config;
}

Config load_config(const std::optional<std::filesystem::path>& given) {
  ConfigFile file = read_config_file(given, "write one with 'berth init', or name one with --config");
  return read_config(std::move(file.document), file.path.parent_path());
}

}  // namespace berth
