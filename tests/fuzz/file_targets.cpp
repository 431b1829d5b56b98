// The files that people write. Where a target takes several, a line "@NAME" starts each.
#include <algorithm>
#include <map>

#include "config/config.h"
#include "config/overrides.h"
#include "config/rollout_config.h"
#include "config/scale_config.h"
#include "config/serve_config.h"
#include "config/toml_document.h"
#include "config/upgrade_config.h"
#include "config/written_rules.h"
#include "formats/import/import.h"
#include "formats/plan_reader.h"
#include "formats/series/series_reader.h"
#include "formats/snapshot/snapshot_reader.h"
#include "formats/snapshot/snapshot_writer.h"
#include "formats/table/csv.h"
#include "formats/table/table_reader.h"
#include "formats/trace/trace_reader.h"
#include "formats/trace/trace_writer.h"
#include "formats/upgrade/duration_tables.h"
#include "fuzz/target.h"
#include "platforms/bmc/settings.h"
#include "platforms/libvirt/settings.h"
#include "platforms/openstack/settings.h"
#include "platforms/proxmox/settings.h"
#include "platforms/yaml_file.h"

namespace berth::fuzz {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

bool is_file_name(std::string_view name) {
  const auto is_plain = [](char letter) {
    return is_letter(letter) || is_digit(letter) || letter == '.' || letter == '_';
  };
  return !name.empty() && name.size() < 64 && name.front() != '.' && std::ranges::all_of(name, is_plain);
}

// Returns their folder.
fs::path write_files(std::string_view input) {
  Files files;
  std::string name = "first";
  while (!input.empty()) {
    const std::string_view before = input;
    const std::string_view line = take_line(input);
    if (line.starts_with('@') && is_file_name(line.substr(1))) {
      name = line.substr(1);
    } else {
      files[name] += before.substr(0, before.size() - input.size());
    }
  }
  for (const auto& [file, content] : files) write_scratch("in/" + file, content);
  return scratch() / "in";
}

Files files_in(const fs::path& folder) {
  Files files;
  for (const fs::path& path : fs::directory_iterator(folder)) files[path.filename()] = content_of(path);
  return files;
}

bool check_table(std::string_view input) {
  const fs::path path = write_scratch("table.csv", input);
  const auto read = [&path] {
    TableReader table(path, {.columns = {"id"}});
    while (table.next()) {
      for (std::size_t column = 0; column < table.headings().size(); ++column) {
        const std::string_view cell = table.text(column);
        accepted([&] { return table.name(column); });
        accepted([&] { return table.number(column); });
        accepted([&] { return table.percent(column); });
        accepted([&] { return table.share(column); });
        accepted([&] { return table.cpus(column); });
        accepted([&] { return table.memory(column); });
        accepted([&] { return table.duration(column); });
        accepted([&] { return table.time(column); });
        accepted([&] { return table.boolean(column); });
        if (cell.find_first_of("\r\n") != std::string_view::npos) continue;
        std::string row = "first,";
        append_cell(row, cell);
        CsvSplitter splitter(',');
        ensure(splitter.add_line(row) == CsvSplitter::Status::kComplete && splitter.cells().size() == 2 &&
                   splitter.cells().back() == cell,
               "a cell reads back");
      }
    }
    return true;
  };
  return accepted(read).has_value();
}

bool check_trace(std::string_view input) {
  std::vector<std::string> warnings;
  const auto trace = accepted([&] { return read_trace(write_files(input), warnings); });
  if (!trace) return false;
  write_trace(*trace, scratch() / "once");
  write_trace(read_trace(scratch() / "once", warnings), scratch() / "twice");
  ensure(files_in(scratch() / "once") == files_in(scratch() / "twice"), "a trace reads back");
  return true;
}

// The first line names the format.
bool check_import(std::string_view input) {
  const auto format = std::ranges::find(import_formats(), take_line(input), &ImportFormat::name);
  if (format == import_formats().end()) return false;
  const ImportRequest request{
      .source = input.starts_with('@') ? write_files(input) : write_scratch("source", input),
      .dir = scratch() / "trace"};
  if (!accepted([&] { return import_trace(*format, request); })) return false;
  std::vector<std::string> warnings;
  read_trace(request.dir, warnings);
  return true;
}

bool check_series(std::string_view input) {
  std::vector<std::string> warnings;
  const auto file = accepted([&] { return read_series(write_scratch("series.csv", input), warnings); });
  if (file) ensure(file->series.rows() > 0 && file->series.step_ms > 0, "a series has a row and a step");
  return file.has_value();
}

bool check_durations(std::string_view input) {
  const fs::path folder = write_files(input);
  std::vector<std::string> warnings;
  const auto history = accepted([&] { return read_duration_history(folder / "history.csv", warnings); });
  return history &&
         accepted([&] { return read_duration_requests(folder / "asked.csv", *history, warnings); });
}

Snapshot parse_snapshot(std::string_view text) {
  std::vector<std::string> warnings;
  return read_snapshot(parse_json(text, "cluster.json", "a snapshot"), warnings);
}

bool check_snapshot(std::string_view input) {
  const auto snapshot = accepted([&] { return parse_snapshot(input); });
  if (!snapshot) return false;
  const std::string written = snapshot_json(*snapshot);
  ensure(snapshot_json(parse_snapshot(written)) == written, "a snapshot reads back");
  return true;
}

bool check_plan(std::string_view input) {
  const auto plan = accepted([&] { return read_plan(parse_json(input, "plan.json", "a plan")); });
  if (!plan) return false;
  for (std::size_t action = 0; action < plan->actions.size(); ++action) {
    for (const std::size_t awaited : plan->actions[action].after)
      ensure(awaited < action, "an action waits only for earlier ones");
  }
  return true;
}

bool may_name_outside_file(const JsonDocument& document) {
  for (std::uint32_t node = 0; node < document.nodes.size(); ++node) {
    const JsonValue value(document, node);
    if (value.kind() != JsonKind::kText) continue;
    const std::string_view text = trimmed(accepted([&] { return value.text(); }).value_or(""));
    if (text.starts_with('/') || text.starts_with('~') || text.find("../") != std::string_view::npos)
      return true;
  }
  return false;
}

// Reads every table, without making anything that could connect.
bool read_cluster_tables(const fs::path& path) {
  const Config config = load_config(path);
  if (const auto table = config.table("libvirt")) libvirt::read_settings(*table);
  if (const auto table = config.table("proxmox")) proxmox::read_settings(*table, config.place);
  if (const auto table = config.table("openstack")) openstack::read_settings(*table, config.place);
  if (const auto table = config.table("power")) read_switch_settings(*table, config.place);
  if (config.table("upgrade")) {
    read_upgrade_config(config);
    read_rollout_config(config);
  }
  Snapshot snapshot = parse_snapshot(R"({"hosts": [{"id": "a", "cpus": 8, "memory_gib": 32}],
                                         "vms": [{"id": "db", "host": "a", "cpus": 2, "memory_gib": 4}]})");
  std::vector<std::string> warnings;
  const SnapshotNames names(snapshot, warnings);
  written_rules(config.root(), names);
  apply_overrides(config.root(), names, snapshot);
  return true;
}

bool check_config(std::string_view input) {
  const fs::path path = write_files(input) / "berth.toml";
  const auto document = accepted([&] { return read_toml(path); });
  if (!document || may_name_outside_file(*document)) return false;
  const bool has_cluster = accepted([&] { return read_cluster_tables(path); }).has_value();
  const bool has_services = accepted([&] { return load_scale_config(path); }).has_value();
  return accepted([&] { return serve::load_serve_config(path); }) && (has_cluster || has_services);
}

bool check_yaml(std::string_view input) {
  const auto read = [input] {
    const YamlFile file(write_scratch("clouds.yaml", input));
    for (const std::string& cloud : file.sections({"clouds"}))
      file.text({"clouds", cloud, "auth", "auth_url"});
    for (YamlFile::Keys keys : file.items({"contexts"})) {
      keys.emplace_back("name");
      file.text(keys);
    }
    return true;
  };
  return accepted(read).has_value();
}

}  // namespace

std::vector<Target> file_targets() {
  return {{"table", check_table},   {"trace", check_trace},         {"import", check_import},
          {"series", check_series}, {"durations", check_durations}, {"snapshot", check_snapshot},
          {"plan", check_plan},     {"config", check_config},       {"yaml", check_yaml}};
}

}  // namespace berth::fuzz
