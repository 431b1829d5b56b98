// A generated fleet as the files that the upgrade commands read.
#include <fmt/format.h>

#include <list>

#include "base/error.h"
#include "formats/files/output_file.h"
#include "formats/files/output_folder.h"
#include "formats/snapshot/snapshot_writer.h"
#include "formats/table/csv.h"
#include "formats/upgrade/duration_tables.h"
#include "formats/values.h"
#include "simulate/upgrade/guests.h"
#include "simulate/upgrade/world.h"

namespace berth {
namespace {

// The written files put time 0 at the start of 2026.
constexpr Millis kWrittenEpoch = 20'454 * kDay;

// With the header before the first row.
void add_row(std::string& table, const NamedFeatures& first, const NamedFeatures& second) {
  std::vector<std::string> names;
  std::vector<std::string> cells;
  for (const NamedFeatures* part : {&first, &second}) {
    for (const auto& [name, cell] : *part) {
      names.push_back(name);
      cells.push_back(cell);
    }
  }
  if (table.empty()) table = spreadsheet_line(names);
  table += spreadsheet_line(cells);
}

std::string history_csv(const UpgradeWorld& world) {
  std::string table;
  for (const FirmwareRun& run : world.past) {
    add_row(table,
            {{"start", iso_time_text(kWrittenEpoch + run.start)},
             {"type", world.type_of(run.job).name},
             {"duration_s", seconds_text(run.duration_ms)}},
            world.features(run.job, run.start));
  }
  return table;
}

std::string pending_csv(const UpgradeWorld& world) {
  std::string table;
  for (const FirmwareJob& job : FirmwareBacklog(world).jobs()) {
    const FirmwareType& type = world.type_of(job);
    add_row(table, world.features(job, 0),
            {{"type", type.name},
             {"prerequisites", fmt::to_string(fmt::join(type.prerequisites, " "))},
             {"subsumes", fmt::to_string(fmt::join(type.subsumes, " "))},
             {"reboot", type.reboot ? "true" : "false"},
             {"last_run", iso_time_text(kWrittenEpoch + job.last_run)}});
  }
  return table.empty() ? "host,version,type\n" : table;
}

}  // namespace

void write_upgrade_world(const UpgradeWorld& world, const std::filesystem::path& dir, bool replace) {
  ReplayGuests guests(world);
  guests.advance(0);
  IdVector<VmId, VmId> ids;
  const NamedFeatures contents{{"history.csv", history_csv(world)},
                               {"pending.csv", pending_csv(world)},
                               {"cluster.json", snapshot_json(guests.snapshot(ids))}};
  std::error_code error;
  const OutputFolder folder(dir);
  std::list<OutputFile> files;
  for (const auto& [name, text] : contents) {
    if (!replace && std::filesystem::exists(dir / name, error))
      throw InputError((dir / name).string(), "exists; pass --force to replace it");
    files.emplace_back(dir / name).write(text);
    files.back().close();
  }
  for (OutputFile& file : files) file.commit();
}

}  // namespace berth
