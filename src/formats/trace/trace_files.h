// The files that make up a trace folder.
#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

namespace berth {

inline constexpr std::string_view kHostsFile = "hosts.csv";
inline constexpr std::string_view kVmsFile = "vms.csv";
inline constexpr std::string_view kUsageFile = "cpu.csv";
inline constexpr std::string_view kMemoryFile = "memory.csv";
inline constexpr std::string_view kFailuresFile = "failures.csv";
inline constexpr std::string_view kRulesFile = "rules.json";
inline constexpr std::string_view kPlacementsFile = "placements.csv";
inline constexpr std::string_view kHostStatesFile = "host_states.csv";
inline constexpr std::string_view kCaveatsFile = "caveats.txt";
inline constexpr std::string_view kUpgradesFile = "upgrades.csv";
inline constexpr std::string_view kUpgradeWindowsFile = "upgrade_windows.csv";
inline constexpr std::string_view kUpgradeHistoryFile = "upgrade_history.csv";
inline constexpr std::array kTraceFiles{
    kHostsFile,      kVmsFile,        kUsageFile,   kMemoryFile,   kFailuresFile,       kRulesFile,
    kPlacementsFile, kHostStatesFile, kCaveatsFile, kUpgradesFile, kUpgradeWindowsFile, kUpgradeHistoryFile};
// The presence of each keeps a trace labelled: as generated, or as lacking deleted VMs.
inline constexpr std::string_view kSyntheticMarker = "synthetic.txt";
inline constexpr std::string_view kSurvivorsMarker = "survivors.txt";

// What a folder holds, sorted by name. Throws InputError if it cannot be listed.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& dir);

// The files in `dir` called `name` or `name`.gz, in any case.
std::vector<std::filesystem::path> find_trace_files(const std::filesystem::path& dir, std::string_view name);

// The files in `dir` that were probably meant to be called `name`, such as cpu.csv.txt or cpu.xlsx.
std::vector<std::filesystem::path> find_misnamed_files(const std::filesystem::path& dir,
                                                       std::string_view name);

}  // namespace berth
